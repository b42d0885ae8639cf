import { describe, expect, it } from 'vitest';
import { DELETING, namesOf } from '../../../../test/samples.js';
import { set, snapshot } from '../../../../test/workloads/stateful-sets.js';
import { planPods, staysCurrent } from './plan.js';

const PARALLEL = { podManagementPolicy: 'Parallel' };
const rolling = (rollingUpdate: object) => ({ updateStrategy: { rollingUpdate } });
const ON_DELETE = { updateStrategy: { type: 'OnDelete' } };
const RECREATE = { updateStrategy: { type: 'Recreate' } };

function actions(...args: Parameters<typeof snapshot>) {
  const { create, replace, remove } = planPods(snapshot(...args));
  return [
    ...create.map((n) => `+${n}`),
    ...namesOf([...replace, ...remove]).map((name) => name.slice(3)),
  ].join(' ');
}

describe('planPods', () => {
  it.each([
    ['ok - -', '+1', '+1 +2'],
    ['sick - ok', '', '+1'],
    ['young - ok', '', '+1'],
    ['going ok ok ok', '', '-3'],
    ['ok failed -', '-1', '+2 -1'],
    ['ok ok ok ok ok', '-4', '-4 -3'],
    ['ok ok ok ok going', '', '-3'],
    ['ok ok ok ok sick', '-4', '-4 -3'],
    ['ok ok ok sick sick', '', '-4 -3'],
    ['old old old', '-2', '-2'],
    ['old old sick', '', ''],
    ['old old -', '+2', '+2'],
    ['sick old ok', '', '-1'],
    ['ok ok ok', '', ''],
    ['ok - ok', '+1', '+1'],
    ['lost - -', '', '+1 +2'],
    ['gone ok ok', '', ''],
    ['ok ok oldFailed', '-2', '-2'],
    ['old old oldGoing', '', ''],
    ['old old old ok', '-3', '-3 -2'],
    ['ok ok ok sick ok', '-4', '-4 -3'],
  ])('for %s: "%s" in order, and "%s" in parallel', (states, ordered, parallel) => {
    expect(actions({ minReadySeconds: 5 }, states)).toBe(ordered);
    expect(actions({ minReadySeconds: 5, podManagementPolicy: 'Parallel' }, states)).toBe(parallel);
  });

  it.each([
    ['stops at the partition', rolling({ partition: 2 }), 'old old ok', ''],
    ['updates the pod at the partition', rolling({ partition: 1 }), 'old old ok', '-1'],
    ['updates nothing under OnDelete', ON_DELETE, 'old old old', ''],
    [
      'updates nothing under an unknown strategy',
      { updateStrategy: { type: 'New' } },
      'old old old',
      '',
    ],
    ['deletes every old pod at once under Recreate', RECREATE, 'old oldSick ok old', '-0 -1 -3'],
    ['makes no pod while an old one is left', RECREATE, '- - oldGoing', ''],
    ['then makes them in order', RECREATE, '- - -', '+0'],
    ['or all at once', { ...RECREATE, ...PARALLEL }, '- - -', '+0 +1 +2'],
    ['begins at the first ordinal', { ordinals: { start: 2 } }, 'ok - ok', '+3'],
    ['removes pods below the first ordinal', { ordinals: { start: 1 } }, 'ok ok ok ok', '-0'],
    [
      'counts the partition from there',
      { ordinals: { start: 1 }, ...rolling({ partition: 2 }) },
      '- old old ok',
      '',
    ],
  ])('%s', (_, spec, states, expected) => {
    expect(actions(spec, states)).toBe(expected);
  });

  it.each([
    [{}, 'old old old', '-2'],
    [{ updateStrategy: {} }, 'old old old', '-2'],
    [rolling({ maxUnavailable: '1%' }), 'old old old', '-2'],
    [rolling({ maxUnavailable: 2 }), 'old old sick', '-1'],
    [rolling({ maxUnavailable: 2 }), 'old old oldGoing', '-1'],
    [rolling({ maxUnavailable: 2 }), 'old old -', '+2 -1'],
    [{ replicas: 4 }, 'old old sick sick', ''],
    [{}, 'oldSick oldSick oldSick', '-2 -1 -0'],
    [{}, 'oldSick old old', '-0'],
    [{}, 'oldSick old sick', '-0'],
    [{}, 'oldGoing old old', ''],
    [rolling({ maxUnavailable: 2 }), 'oldSick old old', '-0 -2'],
    [rolling({ partition: 1 }), 'oldSick oldSick old', '-1'],
    [ON_DELETE, 'oldSick old old', ''],
    [{ podManagementPolicy: 'OrderedReady' }, 'oldSick old old', ''],
    [rolling({ maxUnavailable: 2 }), 'old old oldSick', '-2 -1'],
    [{ ordinals: { start: 1 }, ...rolling({ maxUnavailable: '70%' }) }, '- old old old', '-3 -2'],
  ])('behind the gate, under %j for %s: "%s"', (spec, states, expected) => {
    expect(actions({ ...PARALLEL, ...spec }, states, { honoursMaxUnavailable: true })).toBe(
      expected,
    );
  });

  it.each([
    // Then the ordinals to tend, those that may wait for a claim, and the one that blocks the rest.
    [{}, 'ok pending pending', [0], [1], [1]],
    [{}, 'ok sick ok', [0], [], [1]],
    [{}, 'ok - ok', [0], [], []],
    [{}, 'ok ok ok sick', [0, 1, 2, 3], [], []],
    [PARALLEL, 'failed pending ok failed', [1, 2, 3], [1], []],
  ])('under %j looks after %s', (spec, states, ...ordinals) => {
    const { tend, pending, blocker } = planPods(snapshot(spec, states));
    expect([tend, pending, blocker ? [blocker] : []].map(namesOf)).toEqual(
      ordinals.map((some: number[]) => some.map((n) => `web-${n}`)),
    );
  });

  it('goes by ordinals, and not by the order of the cache', () => {
    const { pods } = snapshot({}, 'ok ok ok ok ok');
    expect(actions({}, '-', { pods: pods.toReversed() })).toBe('-4');
  });

  it('does nothing for a set that is being deleted', () => {
    expect(planPods(snapshot({}, 'failed -', { set: { ...set(), metadata: DELETING } }))).toEqual({
      tend: [],
      pending: [],
      create: [],
      replace: [],
      remove: [],
    });
  });

  it('updates several pods at once only behind the gate', () => {
    const spec = { updateStrategy: { rollingUpdate: { maxUnavailable: '70%' } } };
    expect(actions(spec, 'old old old')).toBe('-2');
    expect(actions(spec, 'old old old', { honoursMaxUnavailable: true })).toBe('-2 -1');
  });

  it('takes a bounded step toward the largest size', () => {
    expect(
      planPods(snapshot({ replicas: 2 ** 31 - 1, podManagementPolicy: 'Parallel' }, '-')).create,
    ).toHaveLength(500);
  });
});

it.each([
  [rolling({ partition: 2 }), [0, 1]],
  [rolling({}), []],
  [{ ordinals: { start: 1 }, ...rolling({ partition: 2 }) }, [0, 1, 2]],
  [{}, [0]],
  [ON_DELETE, []],
  [RECREATE, []],
  [PARALLEL, [0]],
  [{}, [0], true],
  [PARALLEL, [], true],
  [{ ...PARALLEL, ...rolling({ partition: 2 }) }, [0, 1], true],
])(
  'under %j, with one current pod, %j are made from the current revision',
  (spec, ordinals, honoursMaxUnavailable?: boolean) => {
    const owner = { ...set(spec), status: { currentReplicas: 1 } };
    expect(
      [0, 1, 2, 3].filter((ordinal) =>
        staysCurrent({ set: owner, honoursMaxUnavailable }, ordinal),
      ),
    ).toEqual(ordinals);
  },
);
