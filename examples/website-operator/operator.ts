import {
  child,
  defineController,
  defineOperator,
  defineResource,
  reconcile,
} from '@outtree/controller-framework';
import { Deployment, Service } from '@outtree/controller-framework/kinds';
import { z } from 'zod';

export const Website = defineResource({
  group: 'example.com',
  kind: 'Website',
  versions: {
    v1: {
      spec: z.object({ image: z.string().min(1), replicas: z.int().min(0).default(1) }),
      status: z.object({ readyReplicas: z.int() }),
      columns: { Image: '.spec.image', Pods: '.status.readyReplicas' },
    },
  },
});

const websites = defineController({
  name: 'website-controller',
  setup: ({ cache }) =>
    reconcile(cache.of(Website))
      .children([Deployment, Service], ({ metadata, spec: { image, replicas } }) => {
        const labels = { website: metadata.name };
        const template = { metadata: { labels }, spec: { containers: [{ name: 'web', image }] } };
        return [
          child(Deployment, { spec: { replicas, selector: { matchLabels: labels }, template } }),
          child(Service, { spec: { selector: labels, ports: [{ port: 80 }] } }),
        ];
      })
      .status((_, { children }) => ({
        readyReplicas: children(Deployment)[0]?.status.readyReplicas ?? 0,
      })),
});

export const operator = defineOperator({
  name: 'website-operator',
  resources: [Website],
  controllers: [websites],
});
