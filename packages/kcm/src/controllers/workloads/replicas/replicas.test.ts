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

  it.each([
    [2, 0, undefined],
    [3, 0, NOW + 6000],
    [3, 6, undefined],
    [99, 0, NOW + 120_000],
  ])('after %i rejections, the last %i s ago, lasts until %s', (count, age, until) => {
    const pods = [...rejected(1, 50), ...rejected(count - 2, age), ...rejected(1, 60)];
    expect(pauseAfterRejections(pods, NOW)?.until).toBe(until);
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
  const template = { metadata: { labels: { 'controller-revision-hash': 'new' } } };
  const statusOf = (pass: object, conditions?: object[]) =>
    replicaStatus(
      { metadata: {}, spec: { template }, status: { conditions } },
      { pods: [], ...pass },
      { now: NOW, countsTerminating: false },
    );

  it('counts what the pass has just created, and no finished pod', () => {
    const pods = [
      samplePod('a'),
      samplePod('b', { revision: 'old', ready: false }),
      samplePod('c', { phase: 'Failed' }),
    ];
    expect(statusOf({ pods, created: 2 })).toEqual({
      replicas: 4,
      fullyLabeledReplicas: 3,
      readyReplicas: 1,
      availableReplicas: 1,
      conditions: [],
    });
  });

  const failed = (message: string) => [
    { type: 'ReplicaFailure', status: 'True', reason: 'FailedCreate', message },
  ];
  const failure = { reason: 'FailedCreate', error: new Error('new') };
  it.each([
    ['shows a failure', undefined, failure, failed('new')],
    ['keeps the first message', failed('old'), failure, failed('old')],
    ['clears a failure', failed('old'), undefined, []],
  ])('%s', (_, before, now, after) => {
    expect(statusOf({ failure: now }, before).conditions).toMatchObject(after);
  });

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
