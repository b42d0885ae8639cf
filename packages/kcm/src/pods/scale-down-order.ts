import { annotationOf, compareText, findCondition } from '@outtree/controller-framework';
import { type ContainerStatusView, isPodReady, type PodView } from '../views/pods.js';
import { greatest, parseInt32 } from '../numbers.js';

const DELETION_COST = 'controller.kubernetes.io/pod-deletion-cost';
const PHASES = ['Pending', 'Unknown', 'Running'];

/** What a ReplicaSet weighs beyond what a Job does. */
export interface Preferences {
  readonly honoursDeletionCost?: boolean;
  /** How many related pods share this one's node. */
  readonly crowding?: (pod: PodView) => number;
  /** Ages at this time count as equal within a power of two, which spreads deletions out. */
  readonly roughAgesAt?: number;
}

/** The pods, with those first whose loss matters least. */
export function inScaleDownOrder(
  pods: readonly PodView[],
  { honoursDeletionCost, crowding, roughAgesAt }: Preferences = {},
): PodView[] {
  const ranked = pods.map((pod) => {
    const ready = isPodReady(pod);
    const readySince = findCondition(pod.status.conditions, 'Ready')?.lastTransitionTime;
    return {
      pod,
      placed: Number(Boolean(pod.spec.nodeName)),
      phase: Math.max(PHASES.indexOf(pod.status.phase ?? ''), 0),
      ready: Number(ready),
      cost: honoursDeletionCost ? deletionCost(pod) : 0,
      crowding: crowding?.(pod) ?? 0,
      readyAt: ready && readySince ? Date.parse(readySince) : Infinity,
      restarts: mostRestarts(pod.status.containerStatuses),
      sidecarRestarts: mostRestarts(sidecarStatuses(pod)),
      createdAt: Date.parse(pod.metadata.creationTimestamp),
    };
  });
  type Ranked = (typeof ranked)[number];
  const newerFirst = (a: Ranked, b: Ranked, time: 'readyAt' | 'createdAt'): number => {
    if (a[time] === b[time]) return 0;
    if (roughAgesAt === undefined) return b[time] - a[time];
    return (
      magnitude(roughAgesAt - a[time]) - magnitude(roughAgesAt - b[time]) ||
      compareText(a.pod.metadata.uid, b.pod.metadata.uid)
    );
  };
  return ranked
    .sort(
      (a, b) =>
        a.placed - b.placed ||
        a.phase - b.phase ||
        a.ready - b.ready ||
        a.cost - b.cost ||
        b.crowding - a.crowding ||
        newerFirst(a, b, 'readyAt') ||
        b.restarts - a.restarts ||
        b.sidecarRestarts - a.sidecarRestarts ||
        newerFirst(a, b, 'createdAt'),
    )
    .map(({ pod }) => pod);
}

/** Upstream's powers of two are of nanoseconds. */
function magnitude(ageMs: number): number {
  return ageMs > 0 ? Math.floor(Math.log2(ageMs * 1e6)) : -1;
}

function deletionCost(pod: PodView): number {
  const text = annotationOf(pod, DELETION_COST) ?? '';
  // Upstream reads no cost that begins with a plus or a zero.
  return /^[+0]/.test(text) ? 0 : (parseInt32(text) ?? 0);
}

function mostRestarts(statuses: readonly ContainerStatusView[] = []): number {
  return Math.max(0, greatest(statuses.map(({ restartCount }) => restartCount)));
}

function sidecarStatuses({ spec, status }: PodView): ContainerStatusView[] | undefined {
  const sidecars = new Set(
    spec.initContainers
      ?.filter(({ restartPolicy }) => restartPolicy === 'Always')
      .map(({ name }) => name),
  );
  return status.initContainerStatuses?.filter(({ name }) => sidecars.has(name));
}
