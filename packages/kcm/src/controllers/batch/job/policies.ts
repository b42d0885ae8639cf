import type { Job } from '@outtree/controller-framework/kinds';
import { containerStatusesOf, type PodView } from '../../../views/pods.js';
import { IndexSet } from './index-set.js';

type FailureRule = NonNullable<Job['spec']['podFailurePolicy']>['rules'][number];

/** What the first matching rule of the pod failure policy says. */
export function failureAction(pod: PodView, { spec }: Job): string | undefined {
  return spec.podFailurePolicy?.rules.find((rule) => matches(rule, pod))?.action;
}

export function failureCounts(pod: PodView, job: Job): boolean {
  return failureAction(pod, job) !== 'Ignore';
}

function matches({ onExitCodes, onPodConditions }: FailureRule, pod: PodView): boolean {
  if (!onExitCodes) {
    return (onPodConditions ?? []).some((wanted) =>
      pod.status.conditions?.some(
        (each) => each.type === wanted.type && each.status === wanted.status,
      ),
    );
  }
  const { containerName, operator, values } = onExitCodes;
  return containerStatusesOf(pod).some(
    ({ name, terminated: { exitCode = 0 } = {} }) =>
      exitCode !== 0 &&
      name === (containerName ?? name) &&
      values.includes(exitCode) === (operator === 'In'),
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
