import { ago } from './samples.js';

export const REVISION = 'deployment.kubernetes.io/revision';
export const template = (spec = {}) => ({ metadata: { labels: { app: 'web' } }, spec });
export const rolling = (maxSurge: unknown, maxUnavailable: unknown) => ({
  rollingUpdate: { maxSurge, maxUnavailable },
});

export function deployment(spec = {}, status = {}, metadata = {}) {
  return {
    metadata: { name: 'web', generation: 1, ...metadata },
    spec: {
      replicas: 3,
      selector: {},
      template: template(),
      strategy: rolling(1, 0),
      progressDeadlineSeconds: 600,
      ...spec,
    },
    status: { observedGeneration: 1, ...status },
  };
}

export function set(
  name: string,
  replicas: number,
  available = replicas,
  { age = 10, annotations = {}, podSpec = {}, status = {}, metadata = {} } = {},
) {
  return {
    metadata: { name, generation: 1, creationTimestamp: ago(age), annotations, ...metadata },
    spec: { replicas, template: template(podSpec) },
    status: { observedGeneration: 1, replicas, availableReplicas: available, ...status },
  };
}
