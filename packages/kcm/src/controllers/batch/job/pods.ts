import {
  annotationOf,
  type Draft,
  findCondition,
  hasFinalizer,
  isDeleting,
} from '@outtree/controller-framework';
import type { Container, Job, Pod } from '@outtree/controller-framework/kinds';
import { greatest, parseCount } from '../../../numbers.js';
import { podFromTemplate } from '../../../pods/writes.js';
import { withEntries } from '../../../labels.js';
import type { PodView } from '../../../views/pods.js';

export const TRACKING = 'batch.kubernetes.io/job-tracking';
const INDEX = 'batch.kubernetes.io/job-completion-index';
const FAILURES = 'batch.kubernetes.io/job-index-failure-count';
const IGNORED_FAILURES = 'batch.kubernetes.io/job-index-ignored-failure-count';
const INDEX_VARIABLE = 'JOB_COMPLETION_INDEX';
const MAX_PREFIX_LENGTH = 58;

/** How often an index had failed before one of its pods was made. */
interface IndexFailures {
  readonly counted: number;
  readonly ignored: number;
}

/** The finalizer stays until the Job's status has the pod's outcome. */
export function isTracked(pod: PodView): boolean {
  return hasFinalizer(pod, TRACKING);
}

export function isIndexed({ spec }: Job): boolean {
  return spec.completionMode === 'Indexed';
}

export function waitsForTermination({ spec }: Job): boolean {
  return spec.podReplacementPolicy === 'Failed' || spec.podFailurePolicy !== undefined;
}

export function hasFailed(pod: PodView, job: Job): boolean {
  const { phase } = pod.status;
  return (
    phase === 'Failed' || (isDeleting(pod) && phase !== 'Succeeded' && !waitsForTermination(job))
  );
}

/** Absent if the pod has none that the Job has. */
export function indexOf(pod: PodView, job: Job): number | undefined {
  const index = numberIn(pod, INDEX);
  return index !== undefined && index < (job.spec.completions ?? 0) ? index : undefined;
}

export function earlierFailures(pod: PodView): IndexFailures {
  return { counted: numberIn(pod, FAILURES) ?? 0, ignored: numberIn(pod, IGNORED_FAILURES) ?? 0 };
}

function numberIn(pod: PodView, annotation: string): number | undefined {
  return parseCount(annotationOf(pod, annotation));
}

/** The best evidence of when the pod ended. */
export function finishedAt({ metadata, status }: PodView): number {
  const { containerStatuses = [], initContainerStatuses = [], conditions } = status;
  if (
    containerStatuses.length > 0 &&
    containerStatuses.every((each) => each.terminated?.finishedAt)
  ) {
    const times = [...containerStatuses, ...initContainerStatuses].flatMap(
      (each) => each.terminated?.finishedAt ?? [],
    );
    return greatest(times.map(Date.parse));
  }
  const ready = findCondition(conditions, 'Ready');
  if (ready?.status === 'False' && ready.lastTransitionTime)
    return Date.parse(ready.lastTransitionTime);
  const { deletionTimestamp, deletionGracePeriodSeconds = 0, creationTimestamp } = metadata;
  return deletionTimestamp
    ? Date.parse(deletionTimestamp) - Number(deletionGracePeriodSeconds) * 1000
    : Date.parse(creationTimestamp);
}

export function newPod(job: Job): Draft<Pod> {
  const { metadata, spec } = podFromTemplate(job, job.spec.template);
  return {
    metadata: { ...metadata, finalizers: [...new Set([...(metadata.finalizers ?? []), TRACKING])] },
    spec,
  };
}

export function newIndexedPod(job: Job, index: number, failures?: IndexFailures): Draft<Pod> {
  const { metadata, spec = { containers: [] } } = newPod(job);
  const { name } = job.metadata;
  const suffix = `-${index}-`;
  return {
    metadata: {
      ...metadata,
      generateName: name.slice(0, MAX_PREFIX_LENGTH - suffix.length) + suffix,
      labels: { ...metadata.labels, [INDEX]: String(index) },
      annotations: withEntries(metadata.annotations, {
        [INDEX]: String(index),
        [FAILURES]: failures && String(failures.counted),
        [IGNORED_FAILURES]: failures?.ignored ? String(failures.ignored) : undefined,
      }),
    },
    spec: {
      ...spec,
      hostname: `${name}-${index}`,
      containers: spec.containers.map(withIndexVariable),
      initContainers: spec.initContainers?.map(withIndexVariable),
    },
  };
}

function withIndexVariable(container: Container): Container {
  const { env = [] } = container;
  if (env.some(({ name }) => name === INDEX_VARIABLE)) return container;
  const valueFrom = { fieldRef: { fieldPath: `metadata.labels['${INDEX}']` } };
  return { ...container, env: [...env, { name: INDEX_VARIABLE, valueFrom }] };
}
