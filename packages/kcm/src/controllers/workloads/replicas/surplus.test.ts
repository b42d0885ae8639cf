import type { KubeObject } from '@outtree/controller-framework';
import { expect, it } from 'vitest';
import { namesOf, NOW, sample, samplePod } from '../../../../test/samples.js';
import { surplusPicker } from './surplus.js';

const OWNED = { ownerReferences: [{ uid: 'deployment', controller: true }] };
const costly = { annotations: { 'controller.kubernetes.io/pod-deletion-cost': '1' } };

function pick(
  own: object[],
  { count = 1, metadata = OWNED, cousin = {}, gate = 'PodDeletionCost' },
) {
  const set = sample('set', metadata);
  const sets = {
    ownedBy: (owner: KubeObject) => (owner.metadata.uid === 'deployment' ? [set, {}] : []),
  };
  const pods = { ownedBy: (owner) => (owner === set ? own : [samplePod('cousin', cousin)]) };
  const observed = [];
  const setup = {
    gates: { enabled: (name: string) => name === gate },
    clock: { now: () => NOW },
    metrics: {
      histogram: ({ name }: { name: string }) => ({
        observe: (ratio: number) => observed.push({ [name]: ratio }),
      }),
    },
  };
  return { names: namesOf(surplusPicker(setup, sets, pods)(set, own, count)), observed };
}

it.each([
  ['the youngest', {}, {}, ['young']],
  ['as many as asked for', {}, { count: 2 }, ['young', 'old']],
  ["one that shares a node with another ReplicaSet's", {}, { cousin: { node: 'b' } }, ['old']],
  ['no notice of a pod that is going', {}, { cousin: { node: 'b', deleting: true } }, ['young']],
  [
    'no notice of others without a Deployment',
    {},
    { cousin: { node: 'b' }, metadata: {} },
    ['young'],
  ],
  ['the cheapest', costly, {}, ['old']],
  ['no notice of cost without the gate', costly, { gate: '' }, ['young']],
])('a scale-down takes %s', (_, young, situation, names) => {
  const own = [samplePod('old', { node: 'b', age: 45 }), samplePod('young', { age: 10, ...young })];
  expect(pick(own, { cousin: { node: 'c' }, ...situation }).names).toEqual(names);
});

it('records the age of each ready pod that it takes, over that of the youngest ready one', () => {
  const own = [
    samplePod('old', { age: 45 }),
    samplePod('young', { age: 10, ...costly }),
    samplePod('starting', { age: 1, ready: false }),
  ];
  expect(pick(own, { count: 2 }).observed).toEqual([
    { replicaset_controller_sorting_deletion_age_ratio: 4 },
  ]);
});
