import { describe, expect, it } from 'vitest';
import { namesOf, NOW, samplePod } from '../../test/workloads/samples.js';
import { inScaleDownOrder, type Preferences } from './scale-down-order.js';

describe('inScaleDownOrder', () => {
  it('weighs placement, phase, readiness, cost, crowding, age and restarts in turn', () => {
    const pods = [
      samplePod('unscheduled', { node: '' }),
      samplePod('pending', { phase: 'Pending' }),
      samplePod('unknown', { phase: 'Unknown' }),
      samplePod('unready', { ready: false }),
      samplePod('cheap', { annotations: { 'controller.kubernetes.io/pod-deletion-cost': '-1' } }),
      samplePod('crowded', { node: 'full' }),
      samplePod('young', { age: 5 }),
      samplePod('restarted', { restarts: 2 }),
      samplePod('plain'),
    ];
    const preferences: Preferences = {
      honoursDeletionCost: true,
      crowding: ({ spec }) => Number(spec.nodeName === 'full'),
      roughAgesAt: NOW,
    };
    expect(namesOf(inScaleDownOrder(pods.toReversed(), preferences))).toEqual(namesOf(pods));
  });

  it('lets the UID decide between ages of one magnitude only when asked to', () => {
    const pods = [samplePod('b', { age: 100 }), samplePod('a', { age: 110 })];
    expect(namesOf(inScaleDownOrder(pods, { roughAgesAt: NOW }))).toEqual(['a', 'b']);
    expect(namesOf(inScaleDownOrder(pods))).toEqual(['b', 'a']);
  });
});
