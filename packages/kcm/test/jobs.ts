import { ago, type PodTraits, sample, samplePod } from './samples.js';

export const TRACKING = 'batch.kubernetes.io/job-tracking';
export const INDEX = 'batch.kubernetes.io/job-completion-index';
export const FAILURES = 'batch.kubernetes.io/job-index-failure-count';
export const IGNORED = 'batch.kubernetes.io/job-index-ignored-failure-count';
export const INDEXED = { completionMode: 'Indexed', completions: 3, parallelism: 3 };

export function job(spec = {}, status = {}, metadata = {}) {
  return sample('job', metadata, {
    spec: { template: { spec: { containers: [] } }, ...spec },
    status,
  });
}

export const holding = (type: string, fields = {}) => ({
  conditions: [{ type, status: 'True', ...fields }],
});

/** A pod failure policy for the exit code 1, which every failed pod of `podsOf` has. */
export const onFailure = (action: string) => ({
  podFailurePolicy: { rules: [{ action, onExitCodes: { operator: 'In', values: [1] } }] },
});

const TRAITS: Record<string, PodTraits> = {
  pending: { phase: 'Pending' },
  done: { phase: 'Succeeded' },
  failed: { phase: 'Failed' },
  going: { deleting: true },
};

/**
 * A tracked pod for each word, with the word as its name. `failed@1+2~30` has the index 1, had two
 * failures before it, and ended 30 s ago. A leading `-` marks one that has lost its finalizer.
 */
export function podsOf(words: string) {
  return (words.match(/\S+/g) ?? []).map((word) => {
    const [, released, state = '', index, failures, age = 0] =
      /^(-)?([a-z]+)\d*(?:@(\d+))?(?:\+(\d+))?(?:~(\d+))?$/.exec(word) ?? [];
    const { metadata, spec, status } = samplePod(word, { ...TRAITS[state], age: Number(age) });
    const terminated = { exitCode: Number(state === 'failed'), finishedAt: ago(Number(age)) };
    return {
      metadata: {
        ...metadata,
        finalizers: released ? [] : [TRACKING],
        annotations: { [INDEX]: index, [FAILURES]: failures },
      },
      spec,
      status: { ...status, containerStatuses: [{ name: 'main', restartCount: 0, terminated }] },
    };
  });
}
