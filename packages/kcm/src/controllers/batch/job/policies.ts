import type { Job } from '@outtree/controller-framework/kinds';
import { containerStatusesOf, type PodView } from '../../../views/pods.js';
import { IndexSet } from './index-set.js';

type FailureRule = NonNullable<Job['spec']['podFailurePolicy']>['rules'][number];

interface Match {
  readonly action: string;
  readonly position: number;
  /** What met the rule. JobSet looks for `exit code N`, or the condition's type, in a Job's message. */
  readonly evidence: string;
}

/** The first rule of the pod failure policy that the pod meets. */
export function matchingRule(pod: PodView, { spec }: Job): Match | undefined {
  for (const [position, rule] of (spec.podFailurePolicy?.rules ?? []).entries()) {
    const evidence = evidenceFor(rule, pod);
    if (evidence) return { action: rule.action, position, evidence };
  }
  return undefined;
}

export function failureAction(pod: PodView, job: Job): string | undefined {
  return matchingRule(pod, job)?.action;
}

export function failureCounts(pod: PodView, job: Job): boolean {
  return failureAction(pod, job) !== 'Ignore';
}

function evidenceFor(
  { onExitCodes, onPodConditions }: FailureRule,
  pod: PodView,
): string | undefined {
  if (!onExitCodes) {
    const condition = pod.status.conditions?.find(({ type, status }) =>
      onPodConditions?.some((wanted) => wanted.type === type && wanted.status === status),
    );
    return condition && `the condition ${condition.type}`;
  }
  const { containerName, operator, values } = onExitCodes;
  const container = containerStatusesOf(pod).find(
    ({ name, terminated: { exitCode = 0 } = {} }) =>
      exitCode !== 0 &&
      name === (containerName ?? name) &&
      values.includes(exitCode) === (operator === 'In'),
  );
  return (
    container?.terminated &&
    `exit code ${container.terminated.exitCode} in container ${container.name}`
  );
}

export function meetsSuccessPolicy({ spec }: Job, succeeded: IndexSet): boolean {
  return (spec.successPolicy?.rules ?? []).some(({ succeededIndexes, succeededCount }) => {
    if (succeededIndexes === undefined) return succeeded.size >= (succeededCount ?? Infinity);
    const named = IndexSet.parse(succeededIndexes, spec.completions ?? 0);
    const common = named.countCommon(succeeded);
    return named.size > 0 && common >= Math.min(succeededCount ?? Infinity, named.size);
  });
}
