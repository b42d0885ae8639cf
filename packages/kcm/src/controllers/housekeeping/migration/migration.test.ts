import { describe, expect, it } from 'vitest';
import { conditionsIn, nextAmong, resourceOf, targetOf } from './phases.js';
import { atEnd, atStart } from './stored-versions.js';

const migration = (name: string, creationTimestamp: string, ...phases: string[]) => ({
  apiVersion: 'storagemigration.k8s.io/v1',
  metadata: { name, creationTimestamp },
  status: { conditions: phases.map((type) => ({ type, status: 'True' })) },
});

it.each([
  ['the oldest', [migration('a', '2'), migration('b', '1')], 'b'],
  ['the first by name', [migration('b', '1'), migration('a', '1')], 'a'],
  ['one that runs', [migration('a', '1'), migration('b', '2', 'Running')], 'b'],
  ['one that is half ended', [migration('a', '1'), migration('b', '2', 'Running', 'Failed')], 'b'],
  [
    'none that has ended',
    [migration('a', '1', 'Succeeded'), migration('b', '2', 'Failed')],
    undefined,
  ],
])('the next migration is %s', (_, all, name) => {
  expect(nextAmong(all)?.metadata.name).toBe(name);
});

it.each([
  [{ resource: 'secrets' }, 'secrets', 'v1'],
  [{ group: '', resource: 'secrets' }, 'secrets', 'v1'],
  [{ group: 'a.io', resource: 'secrets' }, 'secrets.a.io', 'a.io/v2'],
  [{ group: 'a.io', version: 'v1', resource: 'secrets' }, 'secrets.a.io', 'a.io/v1'],
  [{ group: 'a.io', version: 'v3', resource: 'secrets' }, 'secrets.a.io', undefined],
  [{ resource: 'others' }, 'others', undefined],
  [{ group: 'down.io', resource: 'others' }, 'others.down.io', 'unknown'],
])('a migration of %j is of %s in %s', (resource, name, expected) => {
  const kinds = ['a.io/v2', 'a.io/v1', 'v1'].map((apiVersion) => ({
    apiVersion,
    plural: 'secrets',
  }));
  const target = targetOf({ spec: { resource } }, { kinds, unavailable: ['down.io/v1'] });
  expect(typeof target === 'object' ? target.apiVersion : target).toBe(expected);
  expect(resourceOf({ spec: { resource } })).toBe(name);
});

it.each([
  ['v1', [], 'Running', ['Running True MigrationRunning']],
  ['v1', [], 'Failed', ['Failed True StorageVersionMigrationFailed']],
  [
    'v1beta1',
    ['Running'],
    'Succeeded',
    ['Running False MigrationCompleted', 'Succeeded True StorageVersionMigrationSucceeded'],
  ],
  ['v1', ['Running', 'Failed'], 'Failed', ['Running False MigrationCompleted', 'Failed True ']],
  ['v1alpha1', [], 'Running', ['Running True StorageVersionMigrationInProgress']],
  ['v1alpha1', ['Running'], 'Running', ['Running True ']],
  [
    'v1alpha1',
    ['Running'],
    'Failed',
    ['Running False ', 'Failed True StorageVersionMigrationFailed'],
  ],
])('in %s, from %j to %s', (version, before, phase, expected) => {
  const given = {
    ...migration('a', '1', ...before),
    apiVersion: `storagemigration.k8s.io/${version}`,
  };
  const conditions = conditionsIn(given, phase, '', 0);
  expect(conditions.map(({ type, status, reason = '' }) => `${type} ${status} ${reason}`)).toEqual(
    expected,
  );
  expect(conditions.some((each) => each.lastTransitionTime)).toBe(version !== 'v1alpha1');
});

describe("a definition's stored versions", () => {
  const definition = (generation: number, conditions?: object[]) => ({
    metadata: { generation },
    spec: { versions: [{ name: 'v1' }, { name: 'v2', storage: true }] },
    status: { conditions },
  });
  const [mark] = atStart(definition(1), 0).conditions;

  it('are marked at the start', () => {
    expect(mark).toMatchObject({
      type: 'StorageMigrating',
      status: 'True',
      reason: 'MigrationRunning',
      observedGeneration: 1,
    });
  });

  it.each([
    ['a success', 1, {}, true, ['v2']],
    [
      'one on a server that drops the generation',
      1,
      { observedGeneration: undefined },
      true,
      ['v2'],
    ],
    ['one that upstream began', 1, { message: 'other' }, true, ['v2']],
    ['an edit meanwhile', 2, {}, true, undefined],
    ['a failure', 1, {}, false, undefined],
  ])('after %s', (_, generation, edit, hasSucceeded, stored) => {
    const status = atEnd(definition(generation, [{ ...mark, ...edit }]), hasSucceeded, 0);
    const reason = hasSucceeded ? 'MigrationSucceeded' : 'MigrationFailed';
    expect(status?.storedVersions).toEqual(stored);
    expect(status?.conditions).toMatchObject([{ status: 'False', reason }]);
  });

  it.each([[undefined], [[{ ...mark, status: 'False' }]]])('stay under the marks %j', (marks) => {
    expect(atEnd(definition(1, marks), true, 0)).toBeUndefined();
  });
});
