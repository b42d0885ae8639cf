import { findCondition, lookup } from '@outtree/controller-framework';
import { greatest, sumOf } from '../../../numbers.js';
import { isPodActive, isPodReady, lastingContainersOf, type PodView } from '../../../views/pods.js';
import { millisOf, type Sample, type Samples } from './metrics-api.js';

export interface Situation {
  /** The target's `spec.replicas`. */
  readonly replicas: number;
  /** The target's `status.replicas`. */
  readonly existing: number;
  readonly pods: readonly PodView[];
  readonly tolerance: { readonly up: number; readonly down: number };
}

/** Starting up burns CPU that says nothing about the load. */
export interface WarmUp {
  readonly now: number;
  readonly periodMs: number;
  readonly readinessDelayMs: number;
}

interface PerPodGoal {
  /** A percentage if there is `requestOf`, and else a value for each pod. */
  readonly target: number;
  readonly requestOf?: (pod: PodView) => number;
  readonly warmUp?: WarmUp;
}

/** For a metric of each pod. Pods without a usable sample can only damp the change. */
export function replicasForPods(
  situation: Situation,
  samples: Samples,
  { target, requestOf, warmUp }: PerPodGoal,
): { replicas: number; average: number; utilization?: number } {
  const measured: { value: number; request: number }[] = [];
  const [missing, unready]: [number[], number[]] = [[], []];
  for (const pod of situation.pods) {
    if (!isPodActive(pod)) continue;
    const request = requestOf?.(pod) ?? 0;
    const sample = samples.get(pod.metadata.name);
    if (pod.status.phase === 'Pending' || (sample && warmUp && isWarmingUp(pod, sample, warmUp)))
      unready.push(request);
    else if (sample) measured.push({ value: sample.value, request });
    else missing.push(request);
  }
  if (measured.length === 0) throw new Error('no ready pod has the metric yet');
  if (requestOf && measured.every(({ request }) => request === 0))
    throw new Error('the pods request none of the resource');
  const averageOf = (all: typeof measured): number =>
    Math.trunc(sumOf(all, ({ value }) => value) / all.length);
  const levelOf = (all: typeof measured): number =>
    requestOf
      ? Math.trunc((100 * sumOf(all, ({ value }) => value)) / sumOf(all, ({ request }) => request))
      : averageOf(all);

  const ratio = levelOf(measured) / target;
  const busy = (request: number): number =>
    requestOf ? Math.trunc((request * Math.max(100, target)) / 100) : target;
  const assumed = [
    ...(ratio > 1 ? [...missing, ...unready].map((request) => ({ request, value: 0 })) : []),
    ...(ratio < 1 ? missing.map((request) => ({ request, value: busy(request) })) : []),
  ];
  const cautious = levelOf([...measured, ...assumed]) / target;
  const proposed = replicasAt(situation, cautious, measured.length + assumed.length);
  const direction = Math.sign(ratio - 1);
  const isInDoubt =
    assumed.length > 0 &&
    (Math.sign(cautious - 1) !== direction ||
      Math.sign(proposed - situation.replicas) === -direction);
  return {
    replicas: isInDoubt ? situation.replicas : proposed,
    average: averageOf(measured),
    utilization: requestOf && levelOf(measured),
  };
}

/** For one value that should be at the target. */
export function replicasForTotal(situation: Situation, value: number, target: number): number {
  const { replicas, pods } = situation;
  const ratio = value / target;
  if (replicas === 0) return Math.ceil(ratio);
  if (tolerates(situation, ratio)) return replicas;
  if (pods.length === 0) throw new Error("the target's selector matches no pod");
  const ready = pods.filter((pod) => pod.status.phase === 'Running' && isPodReady(pod));
  return replicasAt(situation, ratio, ready.length);
}

/** For one value that is shared out among the pods. */
export function replicasForShare(situation: Situation, value: number, target: number): number {
  // The pods of a rollout's surge are about to go, and so take no share.
  const lasting = Math.min(situation.existing, situation.replicas);
  return tolerates(situation, value / (target * lasting)) ? lasting : Math.ceil(value / target);
}

/** The most that any metric asks for. A metric that failed is `undefined`, and bars a scale-down. */
export function replicasForAll(
  proposals: readonly (number | undefined)[],
  current: number,
): number | undefined {
  const known = proposals.filter((proposal) => proposal !== undefined);
  if (known.length === 0) return undefined;
  const most = greatest(known);
  return known.length < proposals.length && most < current ? undefined : most;
}

/** What the pod, or one container of it, requests. Sidecars count. */
export function requestIn(
  pod: PodView,
  resource: string,
  container?: string,
  countsPodRequests = true,
): number {
  const { metadata, spec } = pod;
  const ofPod =
    countsPodRequests && container === undefined && lookup(spec.resources?.requests, resource);
  if (ofPod) return millisOf(ofPod) + millisOf(lookup(spec.overhead, resource) ?? '0');
  const chosen = lastingContainersOf(pod).filter(({ name }) => name === (container ?? name));
  if (chosen.length === 0)
    throw new Error(`pod ${metadata.name} has no container ${container ?? ''}`);
  return sumOf(chosen, ({ name, resources }) => {
    const request = lookup(resources?.requests, resource);
    if (request === undefined)
      throw new Error(`container ${name} of pod ${metadata.name} needs a request for ${resource}`);
    return millisOf(request);
  });
}

/** For so many pods at this ratio to the target. A surge thins a load that the replicas can bear. */
function replicasAt(situation: Situation, ratio: number, pods: number): number {
  const { replicas } = situation;
  const suitsWithoutSurge = pods > replicas && tolerates(situation, (ratio * pods) / replicas);
  return tolerates(situation, ratio) || suitsWithoutSurge ? replicas : Math.ceil(ratio * pods);
}

function tolerates({ tolerance }: Situation, ratio: number): boolean {
  return 1 - tolerance.down <= ratio && ratio <= 1 + tolerance.up;
}

function isWarmingUp(
  { status }: PodView,
  { since = Infinity }: Sample,
  { now, periodMs, readinessDelayMs }: WarmUp,
): boolean {
  const ready = findCondition(status.conditions, 'Ready');
  if (!ready || !status.startTime) return true;
  const [startedAt, changedAt] = [
    Date.parse(status.startTime),
    Date.parse(ready.lastTransitionTime ?? ''),
  ];
  if (now < startedAt + periodMs) return ready.status === 'False' || since < changedAt;
  // Later, only a pod that has never been ready.
  return ready.status === 'False' && changedAt < startedAt + readinessDelayMs;
}
