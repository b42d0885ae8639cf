import type { ReplicaSet } from '@outtree/controller-framework/kinds';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sumOf } from '../../../numbers.js';
import { DELETING, namesOf } from '../../../../test/samples.js';
import { deployment, REVISION, rolling, set } from '../../../../test/workloads/deployments.js';
import { DESIRED_REPLICAS, MAX_REPLICAS } from './annotations.js';
import { limitsOf } from './limits.js';
import { nextStep } from './rollout.js';
import type { Family } from './scaling.js';

const RECREATE = { strategy: { type: 'Recreate' } };
const ROLLBACK = { annotations: { 'deprecated.deployment.rollback.to': '0' } };

function sizesAfter(family: Family) {
  const { sizes = new Map<ReplicaSet, number>() } = nextStep(family, () => false);
  return Object.fromEntries([...sizes].map(([{ metadata }, size]) => [metadata.name, size]));
}

/** `3/2` is a set of three with two available. The current set comes first, and then the oldest. */
function familyOf(layout: string, wanted: object, annotations = {}) {
  const [current, ...old] = layout.split(' ').map((word, n) => {
    const [size = 0, available] = word.split('/').map(Number);
    return word === '-'
      ? undefined
      : set(`s${n}`, size, available, { age: n ? 99 - n : 1, annotations });
  });
  return { deployment: wanted, current, old: old.reverse() };
}

it.each([
  ['rounds surge up and unavailability down', 10, rolling('25%', '25%'), 13, 8],
  ['rounds 1% of surge to a pod', 10, rolling('1%', '19%'), 11, 9],
  ['takes whole percentages as they are', 10, rolling('30%', '30%'), 13, 7],
  ['takes numbers', 10, rolling(2, 0), 12, 10],
  ['lets one pod go if both round to zero', 10, rolling(0, '5%'), 10, 9],
  ['needs no fewer than no pods', 2, rolling(0, 5), 2, 0],
  ['has no leeway under Recreate', 10, { type: 'Recreate' }, 10, 10],
])('a strategy %s', (_, replicas, strategy, maxTotal, minAvailable) => {
  expect(limitsOf(deployment({ replicas, strategy }))).toEqual({
    replicas,
    maxTotal,
    minAvailable,
  });
});

it.each([
  ['starts at full size', '-', {}, {}, { mode: 'rolling', create: 3 }],
  ['starts with the surge', '- 3', {}, {}, { mode: 'rolling', create: 1 }],
  ['starts empty when there is no room', '- 5', {}, {}, { mode: 'rolling', create: 0 }],
  ['holds while it is being deleted', '- 3', {}, DELETING, { mode: 'holding' }],
  ['holds while it is paused', '- 3', { paused: true }, ROLLBACK, { mode: 'holding' }],
  ['rolls back', '3 0', {}, ROLLBACK, { mode: 'rolling-back' }],
  [
    'records its template before it rolls back',
    '- 3',
    {},
    ROLLBACK,
    { mode: 'holding', create: 0 },
  ],
])('a Deployment %s', (_, layout, spec, metadata, expected) => {
  const { mode, create } = nextStep(familyOf(layout, deployment(spec, {}, metadata)), () => false);
  expect({ mode, create }).toEqual(expected);
});

describe('a rolling update', () => {
  it('ends, and keeps within both limits however slowly pods start', () => {
    const limit = fc.oneof(
      fc.nat(4),
      fc.nat(100).map((percent) => `${percent}%`),
    );
    const starts = fc.infiniteStream(fc.nat(2));
    const property = fc.property(
      fc.nat(20),
      limit,
      limit,
      starts,
      (replicas, surge, unavailable, start) => {
        const wanted = deployment({ replicas, strategy: rolling(surge, unavailable) });
        const { maxTotal, minAvailable } = limitsOf(wanted);
        let sets = [set('new', 0), set('old', replicas)];
        for (let pass = 0; pass < 200; pass++) {
          const sizes = sizesAfter({ deployment: wanted, current: sets[0], old: sets.slice(1) });
          sets = sets.map(({ metadata: { name }, spec, status }) => {
            const size = sizes[name] ?? spec.replicas;
            const started = pass < 100 ? Number(start.next().value) : 1;
            return set(name, size, Math.min(size, status.availableReplicas + started));
          });
          expect(sumOf(sets, ({ spec }) => spec.replicas)).toBeLessThanOrEqual(maxTotal);
          expect(sumOf(sets, ({ status }) => status.availableReplicas)).toBeGreaterThanOrEqual(
            minAvailable,
          );
        }
        expect(sets.map(({ spec }) => spec.replicas)).toEqual([replicas, 0]);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it.each([
    ['grows into the room', '1/0 10', { s0: 3 }],
    ['grows no further than its replicas', '9 1', { s0: 10 }],
    ['shrinks a current set that is too large', '12', { s0: 10 }],
    ['takes what can be spared', '3/0 10', { s1: 8 }],
    ['waits at the minimum', '5/0 8', {}],
    ['takes more as new pods start', '5/3 8', { s1: 5 }],
    ['takes from the oldest set first', '3/2 3 3 4', { s1: 0, s2: 2 }],
    ['takes broken pods and spare ones', '3/1 10/8', { s1: 7 }],
    [
      'takes broken pods only as far as it could do without them',
      '3/0 1/0 4/0 5/0',
      { s1: 0, s2: 3 },
    ],
    ['goes on to the next set for the rest', '5 2/1 6', { s1: 0, s2: 3 }],
    ['passes over an emptied set', '3/0 0/2 10', { s2: 8 }],
  ])('of 10 with surge 3 and 2 unavailable %s', (_, layout, sizes) => {
    const wanted = deployment({ replicas: 10, strategy: rolling(3, 2) });
    expect(sizesAfter(familyOf(layout, wanted))).toEqual(sizes);
  });

  it('takes unavailable old pods before available ones', () => {
    const old = [set('older', 3, 3, { age: 20 }), set('broken', 1, 0)];
    expect(sizesAfter({ deployment: deployment(), current: set('new', 0), old })).toEqual({
      broken: 0,
    });
  });

  it('does not count on pods that an earlier scale-down is about to take', () => {
    expect(
      sizesAfter({ deployment: deployment(), current: set('new', 2, 1), old: [set('old', 2, 3)] }),
    ).toEqual({});
  });
});

describe('Recreate', () => {
  const drained = set('old', 0);

  it.each([
    ['empties the old sets', '- 0 2', { s2: 0 }],
    ['then fills the current one', '0 0', { s0: 3 }],
  ])('%s', (_, layout, sizes) => {
    expect(sizesAfter(familyOf(layout, deployment(RECREATE)))).toEqual(sizes);
  });

  it.each([
    ['is drained', {}, false, 3],
    ['still has a terminating pod', {}, true, undefined],
    ['still counts a pod', { replicas: 1 }, false, undefined],
    ['has not seen its new size', { observedGeneration: 0 }, false, undefined],
  ])('beside an old set that %s', (_, status, hasPods, create) => {
    const old = [drained, set('last', 0, 0, { status })];
    const step = nextStep(
      { deployment: deployment(RECREATE), old },
      (each) => hasPods && each !== drained,
    );
    expect(step.create).toBe(create);
  });
});

describe('scaling from 10', () => {
  it.each([
    ['up keeps the proportions', '5/0 8', 15, { s0: 7, s1: 11 }],
    ['down keeps the proportions', '5/0 8', 4, { s0: 3, s1: 4 }],
    ['to zero allows no surge', '5/0 8', 0, { s0: 0, s1: 0 }],
    ['gives the largest set what rounding leaves', '3/0 7 3', 11, { s0: 3, s1: 8, s2: 3 }],
    ['up favours the newer of equals', '5/0 5 3', 11, { s0: 6, s1: 5, s2: 3 }],
    ['down takes from the older of equals', '5/0 5 3', 9, { s0: 5, s1: 4, s2: 3 }],
    ['resizes the only set in use', '0 10', 12, { s1: 12 }],
  ])('%s', (_, layout, replicas, sizes) => {
    const annotations = { [DESIRED_REPLICAS]: '10', [MAX_REPLICAS]: '13' };
    const family = familyOf(layout, deployment({ replicas, strategy: rolling(3, 2) }), annotations);
    expect(nextStep(family, () => false).mode).toBe('rescaling');
    expect(sizesAfter(family)).toEqual(sizes);
  });
});

it.each([
  ['fills the current set', '0 0', {}, { s0: 3 }],
  ['fills the newest old set if there is none', '- 0 0 0', {}, { s3: 3 }],
  ['has nothing to fill', '-', {}, {}],
  ['empties the old sets beside a full one', '3 1', {}, { s1: 0 }],
  ['keeps them beside one that is starting', '3/2 1', {}, { s0: 3, s1: 1 }],
  ['leaves two sets alone under Recreate', '1 1', RECREATE, {}],
])('a paused Deployment %s', (_, layout, spec, sizes) => {
  const wanted = deployment({ paused: true, ...spec });
  expect(sizesAfter(familyOf(layout, wanted, { [DESIRED_REPLICAS]: '3' }))).toEqual(sizes);
});

describe('history', () => {
  const DONE = { replicas: 3, updatedReplicas: 3, availableReplicas: 3 };
  const revision = (number: number, more = {}) =>
    set(`r${number}`, 0, 0, { annotations: { [REVISION]: `${number}` }, ...more });
  const four = [3, 1, 2, 10].map((number) => revision(number));
  const pruned = (old: object[], spec = {}, { status = DONE, metadata = {}, size = 3 } = {}) => {
    const wanted = deployment({ revisionHistoryLimit: 1, ...spec }, status, metadata);
    const current = size ? set('new', size) : undefined;
    return nextStep({ deployment: wanted, current, old }, () => false).prune;
  };

  it.each([
    ['loses its lowest revisions', four, {}, ['r1', 'r2', 'r3']],
    ['loses them while paused too', four, { paused: true }, ['r1', 'r2', 'r3']],
    ['loses all at a limit of 0', [revision(1)], { revisionHistoryLimit: 0 }, ['r1']],
    ['stays at its limit', four, { revisionHistoryLimit: 4 }, []],
    ['stays below its limit', four, { revisionHistoryLimit: 5 }, []],
    ['stays without a limit', four, { revisionHistoryLimit: undefined }, []],
    [
      'keeps a set that has pods',
      [revision(0, { status: { replicas: 1 } }), ...four],
      {},
      ['r1', 'r2', 'r3'],
    ],
    [
      'does not count a set that is going',
      [revision(1), revision(2, { metadata: DELETING })],
      {},
      [],
    ],
    [
      'loses the older of two without a revision',
      [set('a', 0), set('b', 0, 0, { age: 99 })],
      {},
      ['b'],
    ],
  ])('%s', (_, old, spec, names) => {
    expect(namesOf(pruned(old, spec))).toEqual(names);
  });

  it.each([
    ['a rollout', {}, { status: { ...DONE, availableReplicas: 2 } }],
    ['a resize', {}, { size: 2 }],
    ['the creation of a set', {}, { size: 0 }],
    ['a paused rollback', { paused: true }, { metadata: ROLLBACK }],
  ])('stays during %s', (_, spec, situation) => {
    expect(pruned(four, spec, situation)).toEqual([]);
  });

  it('keeps the set that a paused Deployment is about to fill', () => {
    expect(pruned([revision(1)], { paused: true, revisionHistoryLimit: 0 }, { size: 0 })).toEqual(
      [],
    );
  });

  it('keeps a set whose pods are yet to be made', () => {
    const old = [set('a', 3, 0, { status: { replicas: 0 } })];
    expect(pruned(old, { paused: true, revisionHistoryLimit: 0 }, { size: 0 })).toEqual([]);
  });
});
