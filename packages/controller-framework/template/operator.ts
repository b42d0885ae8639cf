import {
  child,
  defineController,
  defineOperator,
  defineResource,
  reconcile,
} from '@outtree/controller-framework';
import { ConfigMap } from '@outtree/controller-framework/kinds';
import { z } from 'zod';

export const Greeting = defineResource({
  group: 'example.com',
  kind: 'Greeting',
  versions: {
    v1: {
      spec: z.object({ message: z.string().default('Hello') }),
      status: z.object({ length: z.int() }),
      columns: { Message: '.spec.message' },
    },
  },
});

const controller = defineController({
  name: 'my-operator',
  setup: ({ cache }) =>
    reconcile(cache.of(Greeting))
      .children([ConfigMap], ({ spec }) => [child(ConfigMap, { data: { message: spec.message } })])
      .status(({ spec }) => ({ length: spec.message.length })),
});

export const operator = defineOperator({
  name: 'my-operator',
  resources: [Greeting],
  controllers: [controller],
});
