import type { HorizontalPodAutoscaler } from '@outtree/controller-framework/kinds';
import type { Scale } from '../../../scale/kind-finder.js';
import { damp, type History, type Moment } from './damping.js';
import type { Report } from './report.js';

type Spec = HorizontalPodAutoscaler['spec'];

const EXPLANATIONS = {
  ReadyForNewScale: 'No earlier recommendation holds the count back',
  ScaleUpStabilized: 'A recent, lower recommendation holds the count down',
  ScaleDownStabilized: 'A recent, higher recommendation holds the count up',
  DesiredWithinRange: 'The recommendation is within the limits',
  TooManyReplicas: 'The recommendation is above maxReplicas',
  TooFewReplicas: 'The recommendation is below minReplicas',
  ScaleUpLimit: 'The recommendation rises faster than is allowed',
  ScaleDownLimit: 'The recommendation falls faster than is allowed',
};

/** The replicas for a target that is paused or outside its limits, where no metric is read. */
export function forcedReplicas(
  { minReplicas = 1, maxReplicas }: Spec,
  { current, isPaused }: { readonly current: number; readonly isPaused: boolean },
  report: Report,
): number | undefined {
  if (!isPaused && minReplicas <= current && current <= maxReplicas) return undefined;
  report.set({ currentMetrics: undefined });
  if (!isPaused) return Math.min(Math.max(current, minReplicas), maxReplicas);
  report.condition(
    'ScalingActive',
    false,
    'ScalingDisabled',
    'Autoscaling is off while the target has no replicas',
  );
  return 0;
}

/** What is left of the metrics' proposal. The conditions say what held it back. */
export function dampedReplicas(
  spec: Spec,
  proposed: number,
  { history, moment }: { readonly history: History; readonly moment: Moment },
  report: Report,
): number {
  const { replicas, stability, limit } = damp(spec, proposed, history, moment);
  const range = limit ?? 'DesiredWithinRange';
  report.condition('AbleToScale', true, stability, EXPLANATIONS[stability]);
  report.condition('ScalingLimited', limit !== undefined, range, EXPLANATIONS[range]);
  return replicas;
}

/** A change of the target's status is no reason to give up, but another's change of its replicas is. */
export function isUntouched(read: Scale, fresh: Scale): boolean {
  return fresh.metadata.uid === read.metadata.uid && fresh.spec?.replicas === read.spec?.replicas;
}
