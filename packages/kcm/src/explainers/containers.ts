import { isConditionTrue, type Wait } from '@outtree/controller-framework';
import type { Container, ContainerStatus, Pod } from '@outtree/controller-framework/kinds';
import { listed } from '../waits.js';

const NEW_TEMPLATE = 'A change of the template replaces all pods of the workload';
const STARTING = ['ContainerCreating', 'PodInitializing'];

/** Why a pod on a ready Node is not ready. A container's own last words may be secret, and are left out. */
export function containerWaits(pod: Pod): Wait[] {
  const { spec, status } = pod;
  const containers = [...(spec.initContainers ?? []), ...spec.containers];
  const troubles = [
    ...(status.initContainerStatuses ?? []),
    ...(status.containerStatuses ?? []),
  ].flatMap(
    (each) =>
      troubleOf(
        each,
        containers.find(({ name }) => name === each.name),
        pod,
      ) ?? [],
  );
  if (troubles.length > 0) return troubles;
  const closed = (spec.readinessGates ?? [])
    .map(({ conditionType }) => conditionType)
    .filter((type) => !isConditionTrue(status.conditions, type));
  if (status.phase === 'Running' && closed.length > 0)
    return [
      {
        reason: 'ReadinessGateClosed',
        message: `Its readiness gates ${listed(closed)} are not true`,
        remedy: 'See the controller that sets each of these conditions',
      },
    ];
  const verb = status.phase === 'Running' ? 'reported it ready' : 'started its containers';
  return [
    {
      reason: 'NotStarted',
      message: `The kubelet on ${spec.nodeName ?? ''} has not ${verb}`,
      remedy: "If this lasts, see the pod's events and the log of that kubelet",
    },
  ];
}

function troubleOf(
  status: ContainerStatus,
  container: Container | undefined,
  pod: Pod,
): Wait | undefined {
  const { name, ready, started, restartCount, state, lastState } = status;
  const { reason = '', message = 'the kubelet does not say why' } = state?.waiting ?? {};
  if (ready || STARTING.includes(reason)) return undefined;
  const failure = state?.terminated?.exitCode ? state.terminated : undefined;
  if (reason === 'CrashLoopBackOff' || failure) {
    const last = failure ?? lastState?.terminated;
    const how = last ? `, last with exit code ${last.exitCode} (${last.reason ?? 'Error'})` : '';
    return {
      reason: 'CrashLoopBackOff',
      message: `Container ${name} keeps failing${how}, after ${restartCount} restarts`,
      remedy:
        last?.reason === 'OOMKilled'
          ? 'Raise its memory limit, or make it use less'
          : 'Read its log with kubectl logs --previous, and mend it or roll the workload back',
      risk: NEW_TEMPLATE,
    };
  }
  if (/Image/.test(reason))
    return {
      reason,
      message: `Container ${name} cannot pull ${container?.image ?? status.image}: ${message}`,
      remedy: "Correct the image's name, push the image, or give the pod a pull secret for it",
      risk: NEW_TEMPLATE,
    };
  if (state?.waiting)
    return {
      reason: reason || 'ContainerWaiting',
      message: `Container ${name} cannot start: ${message}`,
      remedy: 'Create what it lacks, or correct the template',
      risk: NEW_TEMPLATE,
    };
  if (!state?.running) return undefined;
  if (
    container &&
    pod.spec.initContainers?.includes(container) &&
    container.restartPolicy !== 'Always'
  )
    return {
      reason: 'InitContainerRunning',
      message: `The init container ${name} has not finished`,
      remedy: 'Read its log to see what it waits for',
    };
  return {
    reason: 'ProbeFailing',
    message: `Container ${name} runs, and has not passed its ${started === false ? 'startup' : 'readiness'} probe`,
    remedy: 'Read its log, and mend the program or correct the probe',
    risk: 'A laxer probe sends traffic to a pod that may not be able to serve it',
  };
}

export function endOf({ status }: Pod): string {
  if (status.phase === 'Succeeded') return 'It has succeeded';
  const exits = [
    ...(status.initContainerStatuses ?? []),
    ...(status.containerStatuses ?? []),
  ].flatMap(({ name, state }) =>
    state?.terminated?.exitCode
      ? `container ${name} exited with code ${state.terminated.exitCode}`
      : [],
  );
  return `It has failed: ${[status.reason, status.message, ...exits].filter(Boolean).join(', ') || 'its status does not say why'}`;
}
