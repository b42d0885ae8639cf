import type { KubeObject } from '@outtree/controller-framework';
import { expect, it } from 'vitest';
import { namesOf, NOW, samplePod } from '../../../../test/workloads/samples.js';
import { surplusPicker } from './surplus.js';

it("takes the pod that shares a node with another ReplicaSet's, and records its relative age", () => {
  const own = [
    samplePod('alone', { node: 'a', age: 10 }),
    samplePod('sharing', { node: 'b', age: 45 }),
  ];
  const set = { metadata: { ownerReferences: [{ uid: 'deployment', controller: true }] } };
  const sets = {
    ownedBy: ({ metadata }: KubeObject) => (metadata.uid === 'deployment' ? [set, {}] : []),
  };
  const pods = { ownedBy: (owner) => (owner === set ? own : [samplePod('cousin', { node: 'b' })]) };
  const ratios = [];
  const setup = {
    gates: { enabled: () => true },
    clock: { now: () => NOW },
    metrics: { histogram: () => ({ observe: (ratio) => ratios.push(ratio) }) },
  };
  expect(namesOf(surplusPicker(setup, sets, pods)(set, own, 1))).toEqual(['sharing']);
  expect(ratios).toEqual([4]);
});
