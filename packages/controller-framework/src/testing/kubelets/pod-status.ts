import type { Pod } from '../../kinds/core.js';
import type { Container, ContainerStatus, PodCondition, PodStatus } from '../../kinds/parts.js';
import { findCondition, withCondition } from '../../values/condition.js';
import { timestamp } from '../../values/time.js';

/**
 * What a simulated kubelet makes of a pod. `ignored` leaves it alone, also when it is deleted.
 * `rejected` fails it as a full node does. `{ exitCode }` ends its containers with that code.
 */
export type PodState =
  | 'ready'
  | 'unready'
  | 'pending'
  | 'ignored'
  | 'rejected'
  | 'succeeded'
  | 'failed'
  | { readonly exitCode: number };

export function hasEnded({ status }: Pod): boolean {
  return status.phase === 'Succeeded' || status.phase === 'Failed';
}

/** A real kubelet undoes another's change of Ready with its own copy, so with the old time too. */
export function withOwnReadiness(
  wanted: PodStatus,
  stored: PodStatus,
  reported: PodCondition | undefined,
): PodStatus {
  const isAsReported = ({ conditions }: PodStatus): boolean =>
    findCondition(conditions, 'Ready')?.status === reported?.status;
  if (!reported || isAsReported(stored) || !isAsReported(wanted)) return wanted;
  const conditions = wanted.conditions?.map((each) => (each.type === 'Ready' ? reported : each));
  return { ...wanted, conditions };
}

export function podStatusFor(
  pod: Pod,
  state: Exclude<PodState, 'ignored'>,
  ips: readonly string[],
  now: number,
): PodStatus {
  const { status, spec } = pod;
  const startedAt = status.startTime ?? timestamp(now);
  if (state === 'pending') return { ...status, startTime: startedAt };
  if (state === 'rejected')
    return {
      ...status,
      phase: 'Failed',
      reason: 'OutOfcpu',
      message: 'Pod was rejected: Node did not have enough cpu',
      startTime: startedAt,
    };

  const exitCode =
    typeof state === 'object'
      ? state.exitCode
      : { succeeded: 0, failed: 1, ready: undefined, unready: undefined }[state];
  const ready = state === 'ready';
  const containerStatus = ({ name, image = '' }: Container): ContainerStatus => ({
    name,
    image,
    imageID: '',
    ready,
    started: exitCode === undefined,
    restartCount:
      status.containerStatuses?.find((container) => container.name === name)?.restartCount ?? 0,
    lastState: {},
    state:
      exitCode === undefined
        ? { running: { startedAt } }
        : {
            terminated: {
              exitCode,
              reason: exitCode === 0 ? 'Completed' : 'Error',
              startedAt,
              finishedAt: timestamp(now),
            },
          },
  });
  const readiness = ready ? 'True' : 'False';
  const conditions = Object.entries({
    Initialized: 'True',
    PodScheduled: 'True',
    ContainersReady: readiness,
    Ready: readiness,
  }).reduce(
    (all, [type, value]) => withCondition(all, { type, status: value }, now),
    status.conditions,
  );
  return {
    ...status,
    phase: exitCode === undefined ? 'Running' : exitCode === 0 ? 'Succeeded' : 'Failed',
    startTime: startedAt,
    podIP: ips[0],
    podIPs: ips.map((ip) => ({ ip })),
    conditions,
    containerStatuses: spec.containers.map(containerStatus),
  };
}
