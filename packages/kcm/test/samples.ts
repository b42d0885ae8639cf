import { ago } from './workloads/samples.js';

export { ago, namesOf, NOW, type PodTraits, samplePod } from './workloads/samples.js';

/** For `sample`: the metadata of an object that is being deleted. */
export const DELETING = { deletionTimestamp: ago(0) };

/** An object in the namespace `default` whose UID is its name. */
export function sample(name: string, metadata = {}, fields = {}) {
  const identity = { name, namespace: 'default', uid: name, creationTimestamp: ago(100) };
  return { metadata: { ...identity, ...metadata }, spec: {}, status: {}, ...fields };
}

/** A running pod with no containers, unless these say otherwise. */
export function podWith(spec = {}, status = {}, metadata = {}) {
  return sample('pod', metadata, {
    spec: { containers: [], ...spec },
    status: { phase: 'Running', ...status },
  });
}

/** A cache that answers with what it was asked for. */
export const echoingCache = { of: (_kind: unknown, options: unknown) => options };
