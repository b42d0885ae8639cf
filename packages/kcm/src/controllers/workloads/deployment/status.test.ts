import { findCondition } from '@outtree/controller-framework';
import { describe, expect, it } from 'vitest';
import { ago, DELETING, NOW } from '../../../../test/samples.js';
import { deployment, set } from '../../../../test/workloads/deployments.js';
import { progressReason } from './conditions.js';
import { deadlineOf, deploymentStatus, isComplete } from './status.js';

const DONE = { replicas: 3, updatedReplicas: 3, availableReplicas: 3 };
const progressing = (reason: string, age = 9) => [
  { type: 'Progressing', status: 'True', reason, lastUpdateTime: ago(age) },
];
const statusOf = (wanted: object, current?: object, old: object[] = [], pass = {}) =>
  deploymentStatus({ deployment: wanted, current, old }, { now: NOW, rolling: true, ...pass });

it('adds up the pods of all sets', () => {
  const current = set('new', 3, 1, { status: { replicas: 2, readyReplicas: 2 } });
  const old = set('old', 4, 4, { status: { readyReplicas: 4 } });
  expect(
    statusOf(deployment({}, { collisionCount: 1 }, { generation: 2 }), current, [old]),
  ).toMatchObject({
    observedGeneration: 2,
    collisionCount: 1,
    replicas: 6,
    updatedReplicas: 2,
    readyReplicas: 6,
    availableReplicas: 5,
    unavailableReplicas: 2,
  });
});

it.each([
  ['are added up', true, { terminatingReplicas: 2 }, 3],
  ['are left out without the gate', false, { terminatingReplicas: 2 }, undefined],
  ['are unknown while a set does not tell', true, {}, undefined],
  ['are none in a set that is new', true, { observedGeneration: 0 }, 1],
])('terminating pods %s', (_, countsTerminating, status, count) => {
  const [current, old] = [status, { terminatingReplicas: 1 }].map((each) =>
    set('a', 1, 1, { status: each }),
  );
  expect(statusOf(deployment(), current, [old], { countsTerminating }).terminatingReplicas).toBe(
    count,
  );
});

it.each([
  [3, 'True', 'MinimumReplicasAvailable'],
  [2, 'False', 'MinimumReplicasUnavailable'],
])('with %i of 3 needed pods, Available is %s', (available, status, reason) => {
  const { conditions } = statusOf(deployment(), set('new', 3, available));
  expect(findCondition(conditions, 'Available')).toMatchObject({ status, reason });
});

it.each([
  [{}, true],
  [{ observedGeneration: 0 }, false],
  [{ replicas: 4 }, false],
  [{ updatedReplicas: 2 }, false],
  [{ availableReplicas: 2 }, false],
])('a rollout of 3 with %j is complete: %s', (status, complete) => {
  expect(isComplete(deployment(), { observedGeneration: 1, ...DONE, ...status })).toBe(complete);
});

it.each([
  ['ReplicaSetUpdated', 600, NOW + 592_000],
  ['ReplicaSetUpdated', 2 ** 31 - 1, Infinity],
  ['NewReplicaSetAvailable', 600, Infinity],
  ['ProgressDeadlineExceeded', 600, Infinity],
])('the deadline after %s of 9 s ago, with %i s', (reason, progressDeadlineSeconds, time) => {
  expect(deadlineOf(deployment({ progressDeadlineSeconds }), progressing(reason))).toBe(time);
});

describe('Progressing', () => {
  it.each([
    ['ReplicaSetUpdated', 500, { replicas: 3, updatedReplicas: 3 }, 'ReplicaSetUpdated'],
    ['ReplicaSetUpdated', 601, { replicas: 3, updatedReplicas: 3 }, 'ProgressDeadlineExceeded'],
    ['ProgressDeadlineExceeded', 9, { replicas: 2, updatedReplicas: 2 }, 'ReplicaSetUpdated'],
    ['NewReplicaSetCreated', 9, { replicas: 3 }, 'ReplicaSetUpdated'],
    ['NewReplicaSetAvailable', 999, { replicas: 3, updatedReplicas: 3 }, 'NewReplicaSetAvailable'],
    ['NewReplicaSetAvailable', 999, { replicas: 3 }, 'ReplicaSetUpdated'],
    ['ReplicaSetCreateError', 9, { replicas: 3, updatedReplicas: 3 }, 'NewReplicaSetCreated'],
    ['DeploymentPaused', 999, { replicas: 3, updatedReplicas: 3 }, 'DeploymentResumed'],
  ])('%s of %i s ago with %j becomes %s for three unready pods', (reason, age, counts, next) => {
    const conditions = [{ type: 'Progressing', status: 'True', reason, lastUpdateTime: ago(age) }];
    const family = {
      deployment: deployment({}, { ...counts, conditions }),
      current: set('new', 3, 0),
      old: [],
    };
    expect(progressReason(deploymentStatus(family, { now: NOW, rolling: true }).conditions)).toBe(
      next,
    );
  });

  it.each([
    ['finds a set', undefined, {}, {}, { rolling: false }, 'True', 'FoundNewReplicaSet'],
    [
      'creates one',
      'NewReplicaSetAvailable',
      {},
      {},
      { rolling: false, created: true },
      'True',
      'NewReplicaSetCreated',
    ],
    ['is refused one', undefined, {}, {}, { refusal: 'quota' }, 'False', 'ReplicaSetCreateError'],
    ['finishes', 'ReplicaSetUpdated', {}, {}, {}, 'True', 'NewReplicaSetAvailable'],
    [
      'is paused',
      'ReplicaSetUpdated',
      { paused: true },
      {},
      { rolling: false },
      'Unknown',
      'DeploymentPaused',
    ],
    ['is resumed', 'DeploymentPaused', {}, {}, { rolling: false }, 'Unknown', 'DeploymentResumed'],
    [
      'is paused too late',
      'ProgressDeadlineExceeded',
      { paused: true },
      {},
      { rolling: false },
      'True',
      'ProgressDeadlineExceeded',
    ],
    [
      'is paused and deleted',
      'ReplicaSetUpdated',
      { paused: true },
      DELETING,
      { rolling: false },
      'True',
      'ReplicaSetUpdated',
    ],
    [
      'has no deadline',
      'ReplicaSetUpdated',
      { progressDeadlineSeconds: 2 ** 31 - 1 },
      {},
      {},
      undefined,
      undefined,
    ],
  ])('of a Deployment that %s', (_, before, spec, metadata, pass, status, reason) => {
    const wanted = deployment(spec, { conditions: before && progressing(before) }, metadata);
    const found = findCondition(
      statusOf(wanted, set('new', 3), [], pass).conditions,
      'Progressing',
    );
    expect([found?.status, found?.reason]).toEqual([status, reason]);
  });

  it.each([
    ['an old pod went', { replicas: 5 }, 'True'],
    ['a new pod came', { replicas: 3, updatedReplicas: 1 }, 'True'],
    ['a pod became ready', { readyReplicas: 1 }, 'True'],
    ['a pod became available', { availableReplicas: 2 }, 'True'],
    ['nothing changed', {}, 'False'],
    ['a pod was lost', { availableReplicas: 4 }, 'False'],
  ])('at the deadline, if %s', (_, before, status) => {
    const now = { replicas: 4, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 3 };
    const wanted = deployment(
      {},
      { ...now, ...before, conditions: progressing('ReplicaSetUpdated', 601) },
    );
    const { conditions } = statusOf(wanted, set('new', 2, 1), [
      set('old', 2, 2, { status: { readyReplicas: 2 } }),
    ]);
    expect(findCondition(conditions, 'Progressing')).toMatchObject({
      status,
      lastUpdateTime: ago(0),
    });
  });

  it('shows a rollout that began while the status could not be written', () => {
    const conditions = [{ type: 'Progressing', status: 'True', reason: 'NewReplicaSetAvailable' }];
    const finished = { replicas: 1, updatedReplicas: 1, availableReplicas: 1, conditions };
    const family = {
      deployment: deployment({ replicas: 1 }, finished),
      current: set('new', 1, 0),
      old: [set('old', 1)],
    };
    const status = deploymentStatus(family, { now: NOW, rolling: true });
    expect(progressReason(status.conditions)).toBe('ReplicaSetUpdated');
  });
});

const failure = (reason: string, message = 'new') => ({
  type: 'ReplicaFailure',
  status: 'True',
  reason,
  message,
});
it.each([
  ['is copied from a set', undefined, failure('FailedCreate'), true, failure('FailedCreate')],
  [
    'follows its reason',
    failure('FailedDelete'),
    failure('FailedCreate'),
    true,
    failure('FailedCreate'),
  ],
  [
    'keeps its message',
    failure('FailedCreate', 'old'),
    failure('FailedCreate'),
    true,
    failure('FailedCreate', 'old'),
  ],
  ['ends', failure('FailedCreate'), undefined, true, undefined],
  ['stays while nothing rolls', failure('FailedCreate'), undefined, false, failure('FailedCreate')],
])('ReplicaFailure %s', (_, shown, ofSet, rolling, expected) => {
  const old = set('old', 1, 1, { status: { conditions: ofSet && [ofSet] } });
  const { conditions } = statusOf(
    deployment({}, { conditions: shown && [shown] }),
    set('new', 1),
    [old],
    { rolling },
  );
  expect(conditions?.filter(({ type }) => type === 'ReplicaFailure')).toEqual(
    expected ? [expected] : [],
  );
});
