import type { Pod } from '@outtree/controller-framework/kinds';
import { expect, it } from 'vitest';
import { containerWaits } from './containers.js';
import { schedulingWaits, terminationWaits } from './pod.js';

const pod = (status: object, spec = {}, metadata = {}) =>
  ({
    metadata,
    spec: { containers: [{ name: 'c', image: 'i' }], ...spec },
    status,
  }) as unknown as Pod;
const inState = (state: object, more = {}) =>
  pod({ containerStatuses: [{ name: 'c', state, restartCount: 1, ...more }] });
const init = (container: object) =>
  pod(
    { initContainerStatuses: [{ name: 'i', state: { running: {} } }] },
    { initContainers: [{ name: 'i', ...container }] },
  );

it.each([
  [
    inState({ terminated: { exitCode: 137, reason: 'OOMKilled' } }),
    /^CrashLoopBackOff .*137.*memory limit/,
  ],
  [inState({ waiting: { reason: 'InvalidImageName' } }), /^InvalidImageName .*cannot pull i/],
  [
    inState({ waiting: { reason: 'CreateContainerConfigError', message: 'secret "s" not found' } }),
    /cannot start: secret "s"/,
  ],
  [inState({ waiting: { reason: 'ContainerCreating' } }), /^NotStarted/],
  [inState({ running: {} }, { started: false }), /^ProbeFailing .*startup probe/],
  [init({}), /^InitContainerRunning/],
  [init({ restartPolicy: 'Always' }), /^ProbeFailing/],
  [
    pod({ phase: 'Running' }, { readinessGates: [{ conditionType: 'lb/healthy' }] }),
    /^ReadinessGateClosed .*lb\/healthy/,
  ],
])('says why a pod is not ready: %#', (unready, expected) => {
  const said = containerWaits(unready).map(
    ({ reason, message, remedy = '' }) => `${reason} ${message} ${remedy}`,
  );
  expect(said).toEqual([expect.stringMatching(expected)]);
});

it("leaves out a container's last words", () => {
  const waits = containerWaits(inState({ terminated: { exitCode: 1, message: 'password' } }));
  expect(waits).toHaveLength(1);
  expect(JSON.stringify(waits)).not.toContain('password');
});

it.each([
  [pod({}, { schedulingGates: [{ name: 'queue' }] }), ['data'], 'SchedulingGated'],
  [pod({ conditions: [{ type: 'PodScheduled', status: 'False' }] }), ['data'], 'ClaimNotUsable'],
  [pod({ conditions: [{ type: 'PodScheduled', status: 'False' }] }), [], 'Unschedulable'],
  [pod({}), [], 'NotScheduled'],
])('says why a pod has no Node: %#', (pending, claims, reason) => {
  expect(schedulingWaits(pending, claims)).toMatchObject([{ reason }]);
});

it.each([
  [30, 4000, [{ reason: 'Terminating' }]],
  [30, 5000, [{ reason: 'TerminationOverdue', since: 5000 }]],
  [0, 5000, []],
])(
  'says why a deleted pod with a grace of %i s stays at %i',
  (deletionGracePeriodSeconds, now, waits) => {
    const metadata = { deletionTimestamp: '1970-01-01T00:00:05Z', deletionGracePeriodSeconds };
    expect(terminationWaits(pod({}, {}, metadata), [], now)).toMatchObject(waits);
  },
);
