import { ApiError } from '@outtree/controller-framework';
import { describe, expect, it } from 'vitest';
import { ago, DELETING, NOW, sample } from '../../../../test/samples.js';
import { deletionConditions } from './conditions.js';
import {
  endingOf,
  isUnsupported,
  kindsToEmpty,
  mayEmpty,
  needsDelete,
  recheckDelayMs,
  targetIn,
} from './decide.js';

const CLEAR = { unavailableApis: [], errors: [], content: [], finalizers: [] };
const namespace = (finalizers?: string[], metadata = {}) =>
  sample('shop', metadata, { spec: { finalizers } });

it.each([
  ['the one that was deleted', namespace(['kubernetes']), true],
  ['one that another finalizer holds', namespace(['example.com/x']), true],
  ['one that is finalized', namespace(), false],
  ['a new one of the same name', namespace(['kubernetes'], { uid: 'new' }), false],
  ['one that is gone', undefined, false],
])('whether to empty %s', (_, live, expected) => {
  expect(mayEmpty(live, 'shop')).toBe(expected);
});

it.each([
  ['pods', { plural: 'pods' }, 'first'],
  ['Secrets', {}, 'rest'],
  ['core events', { plural: 'events' }, 'rest'],
  ['pods of another group', { plural: 'pods', group: 'example.com' }, 'rest'],
  ['the other name of events', { plural: 'events', group: 'events.k8s.io' }, 'never'],
  ['a cluster-scoped kind', { namespaced: false }, 'never'],
  ['a second version', { preferred: false }, 'never'],
  ['a kind that cannot be deleted', { verbs: ['list'] }, 'never'],
  ['a kind that cannot be listed', { verbs: ['delete'] }, 'rest'],
])('the turn of %s', (_, fields, turn) => {
  const usual = { group: '', namespaced: true, preferred: true, verbs: ['list', 'delete'] };
  const kind = { ...usual, plural: 'secrets', ...fields };
  expect(kindsToEmpty({ kinds: [kind] }, true)).toEqual({
    first: turn === 'first' ? [kind] : [],
    rest: turn === 'rest' ? [kind] : [],
  });
  expect(kindsToEmpty({ kinds: [kind] }, false).first).toEqual([]);
});

it.each([
  ['stands', {}, true],
  ['has a finalizer', { finalizers: ['x'] }, true],
  ['has null for a deletion time', { deletionTimestamp: null, finalizers: ['x'] }, true],
  ['waits for a finalizer', { ...DELETING, finalizers: ['x'] }, false],
  ['waits out its grace period', { ...DELETING, deletionGracePeriodSeconds: 30 }, false],
  ['is half deleted', { ...DELETING, deletionGracePeriodSeconds: 0 }, true],
])('whether to delete an object that %s', (_, metadata, needed) => {
  expect(needsDelete(sample('a', metadata))).toBe(needed);
});

it.each([
  [{ name: 'a', namespace: 'shop', uid: '1' }, '1'],
  [{ name: 'a', namespace: 'other', uid: '1' }, '1'],
  [{ name: 'a' }, ''],
])('%j is deleted in the namespace that is leaving', (metadata, uid) => {
  expect(targetIn('shop', { metadata })).toEqual({
    metadata: { name: 'a', namespace: 'shop', uid },
  });
});

it.each([
  [new ApiError(405, {}), true],
  [new ApiError(404, {}), true],
  [new ApiError(403, {}), false],
  [new ApiError(503, {}), false],
  [Object.assign(new Error('not from the server'), { code: 404 }), false],
])('whether "%s" says that an API lacks a verb', (error, lacks) => {
  expect(isUnsupported(error)).toBe(lacks);
});

describe('the finalizer', () => {
  it.each(Object.keys(CLEAR))('stays while there are %s', (obstacle) => {
    const obstacles = { ...CLEAR, [obstacle]: ['x'] };
    expect(endingOf(namespace(['kubernetes']), obstacles)).toEqual({ reports: true });
  });

  it.each([
    ['goes, and the namespace with it', ['kubernetes'], {}, { reports: false, finalizers: [] }],
    ['leaves others', ['x', 'kubernetes'], {}, { reports: true, finalizers: ['x'] }],
    [
      'goes before one in metadata',
      ['kubernetes'],
      { finalizers: ['x'] },
      { reports: true, finalizers: [] },
    ],
    ['is not removed twice', ['x'], {}, { reports: true }],
    ['is not removed from an empty list', undefined, {}, { reports: true }],
  ])('%s', (_, finalizers, metadata, ending) => {
    expect(endingOf(namespace(finalizers, metadata), CLEAR)).toEqual(ending);
  });
});

it.each([
  [0, 1000],
  [8000, 4000],
  [600_000, 10_000],
])('a namespace blocked for %i ms is looked at again after %i ms', (blockedMs, delayMs) => {
  expect(recheckDelayMs(blockedMs)).toBe(delayMs);
});

describe('conditions', () => {
  const holding = (content: string[]) => ({ ...CLEAR, content });

  it('are all false when nothing is in the way', () => {
    expect(deletionConditions(undefined, CLEAR, NOW)).toMatchObject(
      [
        ['NamespaceDeletionDiscoveryFailure', 'ResourcesDiscovered'],
        ['NamespaceDeletionGroupVersionParsingFailure', 'ParsedGroupVersions'],
        ['NamespaceDeletionContentFailure', 'ContentDeleted'],
        ['NamespaceContentRemaining', 'ContentRemoved'],
        ['NamespaceFinalizersRemaining', 'ContentHasNoFinalizers'],
      ].map(([type, reason]) => ({ type, reason, status: 'False', lastTransitionTime: ago(0) })),
    );
  });

  it.each([
    ['unavailableApis', 'NamespaceDeletionDiscoveryFailure', 'DiscoveryFailed'],
    ['errors', 'NamespaceDeletionContentFailure', 'ContentDeletionFailed'],
    ['content', 'NamespaceContentRemaining', 'SomeResourcesRemain'],
    ['finalizers', 'NamespaceFinalizersRemaining', 'SomeFinalizersRemain'],
  ])('show %s in %s', (obstacle, type, reason) => {
    const before = deletionConditions(undefined, CLEAR, NOW);
    const after = deletionConditions(before, { ...CLEAR, [obstacle]: ['b', 'a'] }, NOW);
    const raised = after.filter(({ status }) => status === 'True');
    expect(raised).toMatchObject([{ type, reason }]);
    expect(raised[0]?.message).toMatch(/: a, b$/);
  });

  it.each([
    [100, /x, x$/],
    [101, /x, x and 1 more$/],
  ])('name at most 100 of %i causes', (count, ending) => {
    const message = deletionConditions(undefined, holding(Array<string>(count).fill('x')), NOW)[3]
      ?.message;
    expect(message).toMatch(ending);
    expect(message?.match(/x/g)).toHaveLength(100);
  });

  it('keep their own message current', () => {
    const before = deletionConditions(undefined, holding(['2 pods']), NOW);
    expect(deletionConditions(before, holding(['1 pods']), NOW)[3]?.message).toContain('1 pods');
  });

  it("leave another manager's wording", () => {
    const theirs = deletionConditions(undefined, holding(['2 pods']), NOW).map((condition) => ({
      ...condition,
      message: 'In other words',
    }));
    expect(deletionConditions(theirs, holding(['1 pods']), NOW)).toEqual(theirs);
  });
});
