import {
  findCondition,
  labelOf,
  lookup,
  type StringMap,
  timestamp,
} from '@outtree/controller-framework';
import type { NodeCondition, Taint } from '@outtree/controller-framework/kinds';
import type { NodeView } from '../../../views/nodes.js';

const PREFIX = 'node.kubernetes.io/';
/** The taint for each status of each condition. */
const CONDITION_TAINTS: Readonly<Record<string, StringMap>> = {
  Ready: { False: `${PREFIX}not-ready`, Unknown: `${PREFIX}unreachable` },
  MemoryPressure: { True: `${PREFIX}memory-pressure` },
  DiskPressure: { True: `${PREFIX}disk-pressure` },
  PIDPressure: { True: `${PREFIX}pid-pressure` },
  NetworkUnavailable: { True: `${PREFIX}network-unavailable` },
};
const CORDONED = `${PREFIX}unschedulable`;
const NO_SCHEDULE_KEYS = [
  CORDONED,
  ...Object.values(CONDITION_TAINTS).flatMap((keys) => Object.values(keys)),
];
const NO_EXECUTE_KEYS = Object.values(CONDITION_TAINTS.Ready ?? {});

export function readiness(node: NodeView): string | undefined {
  return findCondition(node.status.conditions, 'Ready')?.status;
}

/** Whether it is one of the two taints that evict pods from a failed Node. */
export function isFailureTaint({ key, effect }: Taint): boolean {
  return effect === 'NoExecute' && NO_EXECUTE_KEYS.includes(key);
}

export function isEvicting({ spec }: NodeView): boolean {
  return spec.taints?.some(isFailureTaint) ?? false;
}

/** The Node's taints as its conditions call for. A failed Node evicts only if `evict` says so. */
export function wantedTaints(node: NodeView, evict: boolean, now: number): Taint[] {
  const { taints = [], unschedulable } = node.spec;
  const keyFor = (type: string, status = ''): string | undefined =>
    lookup(lookup(CONDITION_TAINTS, type), status);
  const keys = (node.status.conditions ?? []).flatMap(
    ({ type, status }) => keyFor(type, status) ?? [],
  );
  const evicting = evict ? keyFor('Ready', readiness(node)) : undefined;
  const wanted = [
    ...[...new Set(unschedulable ? [...keys, CORDONED] : keys)].map((key) => ({
      key,
      effect: 'NoSchedule',
    })),
    ...(evicting ? [{ key: evicting, effect: 'NoExecute' }] : []),
  ];
  const isOurs = (taint: Taint): boolean =>
    isFailureTaint(taint) ||
    (taint.effect === 'NoSchedule' && NO_SCHEDULE_KEYS.includes(taint.key));
  const among = (list: readonly Taint[], { key, effect }: Taint): boolean =>
    list.some((taint) => taint.key === key && taint.effect === effect);
  // A Node that goes from not ready to unreachable has been failing all along.
  const failingSince = taints.find(isFailureTaint)?.timeAdded;
  const dated = (taint: Taint): Taint => ({
    ...taint,
    timeAdded: (isFailureTaint(taint) ? failingSince : undefined) ?? timestamp(now),
  });
  return [
    ...taints.filter((taint) => !isOurs(taint) || among(wanted, taint)),
    ...wanted.filter((taint) => !among(taints, taint)).map(dated),
  ];
}

/** The old labels for the OS and the architecture that do not yet say what the current ones do. */
export function missingLabels(node: NodeView): StringMap {
  return Object.fromEntries(
    ['os', 'arch'].flatMap((name) => {
      const value = labelOf(node, `kubernetes.io/${name}`);
      return value === undefined || value === labelOf(node, `beta.kubernetes.io/${name}`)
        ? []
        : [[`beta.kubernetes.io/${name}`, value]];
    }),
  );
}

/** The conditions to change on a Node whose kubelet has fallen silent. */
export function silenceConditions({ metadata, status }: NodeView, now: number): NodeCondition[] {
  return ['Ready', 'MemoryPressure', 'DiskPressure', 'PIDPressure'].flatMap((type) => {
    const current = findCondition(status.conditions, type);
    if (current?.status === 'Unknown') return [];
    const cause = current
      ? { reason: 'NodeStatusUnknown', message: 'The kubelet has stopped reporting' }
      : {
          reason: 'NodeStatusNeverUpdated',
          message: 'The kubelet has never reported',
          lastHeartbeatTime: metadata.creationTimestamp,
        };
    return [{ type, status: 'Unknown', ...cause, lastTransitionTime: timestamp(now) }];
  });
}
