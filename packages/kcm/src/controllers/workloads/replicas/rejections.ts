import { findCondition } from '@outtree/controller-framework';
import type { PodView } from '../../../views/pods.js';

const TOLERATED = 2;
const PAUSE_PER_POD_MS = 2000;
const MAX_PAUSE_MS = 120_000;

export interface Pause {
  readonly until: number;
  readonly rejected: number;
  readonly latest: PodView;
}

/**
 * How long to create no pod, because kubelets have turned away those made since the last one that
 * runs. The rejected pods are the only record, so a new leader keeps to the same pause.
 */
export function pauseAfterRejections(pods: readonly PodView[], now: number): Pause | undefined {
  const rejected = pods.filter(wasRejected);
  if (rejected.length <= TOLERATED) return undefined;
  const lastAdmitted = pods
    .filter(({ status }) => status.phase === 'Running')
    .reduce((time, pod) => Math.max(time, createdAt(pod)), 0);
  const streak = rejected
    .filter((pod) => createdAt(pod) > lastAdmitted)
    .sort((a, b) => createdAt(b) - createdAt(a));
  const [latest] = streak;
  if (!latest || streak.length <= TOLERATED) return undefined;
  const until = createdAt(latest) + Math.min(streak.length * PAUSE_PER_POD_MS, MAX_PAUSE_MS);
  return until > now ? { until, rejected: streak.length, latest } : undefined;
}

/** A kubelet reports `Initialized` on every pod that it admits. */
function wasRejected({ status }: PodView): boolean {
  return status.phase === 'Failed' && !findCondition(status.conditions, 'Initialized');
}

function createdAt({ metadata }: PodView): number {
  return Date.parse(metadata.creationTimestamp);
}
