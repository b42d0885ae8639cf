import { NOW, type PodTraits, samplePod } from './samples.js';

export const set = (spec = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'StatefulSet',
  metadata: { name: 'web', uid: 'set' },
  spec: { replicas: 3, ...spec },
  status: {},
});
const TRAITS: Record<string, PodTraits> = {
  ok: {},
  old: { revision: 'old' },
  sick: { ready: false },
  young: { age: 1 },
  going: { deleting: true },
  pending: { phase: 'Pending' },
  lost: { phase: 'Unknown', ready: true },
  oldSick: { revision: 'old', ready: false },
  oldGoing: { revision: 'old', deleting: true },
  oldFailed: { revision: 'old', phase: 'Failed' },
  gone: { phase: 'Failed', deleting: true },
  failed: { phase: 'Failed' },
};

/** Each word is the pod of one ordinal, and `-` is a gap. */
export function snapshot(spec: object, states: string, more = {}) {
  const pods = states
    .split(' ')
    .flatMap((state, n) => (state === '-' ? [] : samplePod(`web-${n}`, TRAITS[state])));
  return { set: set(spec), pods, current: 'old', update: 'new', now: NOW, ...more };
}
