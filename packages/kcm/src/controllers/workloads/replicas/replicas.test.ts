import { describe, expect, it } from 'vitest';
import { NOW, samplePod } from '../../../../test/workloads/samples.js';
import { pauseAfterRejections } from './rejections.js';
import { replicaStatus } from './status.js';

const rejected = (count: number, age: number) =>
  Array.from({ length: count }, () => samplePod('rejected', { phase: 'Failed', age }));

describe('pauseAfterRejections', () => {
  it.each([1, 3, 10])('keeps %i replicas to a few dozen creates in five minutes', (replicas) => {
    const pods = [];
    for (let second = 0; second < 300; second++)
      while (!pauseAfterRejections(pods, NOW + second * 1000))
        pods.push(...rejected(replicas, -second));
    expect(pods.length).toBeGreaterThan(replicas * 3);
    expect(pods.length).toBeLessThanOrEqual(60);
  });

  it('ends when a later pod runs, and not for an earlier one', () => {
    expect(
      pauseAfterRejections([...rejected(9, 2), samplePod('a', { age: 1 })], NOW),
    ).toBeUndefined();
    expect(pauseAfterRejections([...rejected(9, 2), samplePod('a', { age: 3 })], NOW)?.until).toBe(
      NOW + 16_000,
    );
  });

  it('does not count pods that ran before they failed', () => {
    const status = { phase: 'Failed', conditions: [{ type: 'Initialized', status: 'True' }] };
    expect(
      pauseAfterRejections(
        rejected(9, 1).map((pod) => ({ ...pod, status })),
        NOW,
      ),
    ).toBeUndefined();
  });
});

describe('replicaStatus', () => {
  it('counts what the pass has just deleted as terminating', () => {
    const set = { metadata: { generation: 4 }, spec: { minReadySeconds: 10 }, status: {} };
    const pods = [
      samplePod('a'),
      samplePod('b', { age: 5 }),
      samplePod('c'),
      samplePod('d', { deleting: true }),
    ];
    expect(
      replicaStatus(set, { pods, deleted: [pods[2]] }, { now: NOW, countsTerminating: true }),
    ).toMatchObject({
      observedGeneration: 4,
      replicas: 2,
      readyReplicas: 2,
      availableReplicas: 1,
      terminatingReplicas: 2,
    });
  });
});
