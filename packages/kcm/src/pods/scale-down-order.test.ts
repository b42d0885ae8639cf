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

  const costing = (cost: string) =>
    samplePod('pod', { annotations: { 'controller.kubernetes.io/pod-deletion-cost': cost } });
  const withInit = (restartPolicy?: string) => ({
    ...samplePod('pod'),
    spec: {
      nodeName: 'n',
      initContainers: [
        { name: 'other', restartPolicy: 'Always' },
        { name: 'init', restartPolicy },
      ],
    },
    status: {
      ...samplePod('pod').status,
      initContainerStatuses: [{ name: 'init', restartCount: 1 }],
    },
  });
  const createdAt = (creationTimestamp: string) => ({
    ...samplePod('pod'),
    metadata: { creationTimestamp },
  });
  it.each([
    ['a lower cost', costing('-10'), costing('-9')],
    ['a cost of 9 before 10', costing('9'), costing('10')],
    ...['+5', '05', '5x', 'x5', '2147483648'].map((cost) => [
      `the unreadable cost ${cost} as zero`,
      costing(cost),
      costing('1'),
    ]),
    ['a restarted sidecar, but not an init container', withInit('Always'), withInit()],
    [
      'the newer of two that are ready since the same time',
      createdAt('2026-01-01'),
      createdAt('2025-01-01'),
    ],
    [
      'more restarts among unready pods of any age',
      samplePod('a', { ready: false, restarts: 1 }),
      samplePod('b', { ready: false, age: 1 }),
    ],
  ])('takes %s first', (_, first, second) => {
    for (const pods of [
      [first, second],
      [second, first],
    ])
      expect(inScaleDownOrder(pods, { honoursDeletionCost: true })[0]).toBe(first);
  });

  it('lets the UID decide between ages of one magnitude only when asked to', () => {
    const pods = [samplePod('b', { age: 100 }), samplePod('a', { age: 110 })];
    expect(namesOf(inScaleDownOrder(pods, { roughAgesAt: NOW }))).toEqual(['a', 'b']);
    expect(namesOf(inScaleDownOrder(pods))).toEqual(['b', 'a']);
  });
});
