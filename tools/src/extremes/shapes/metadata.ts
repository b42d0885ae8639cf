import { controlledBy, type Kind } from '@outtree/controller-framework';
import { ConfigMap } from '@outtree/controller-framework/kinds';
import { entries, MAX_INT64, nested, times } from '../parts.js';
import { samples } from '../samples.js';
import type { Shape } from '../shape.js';

/** A little under what the API server's own recursion allows. */
const DEEPEST = 4000;

function onEveryKind(
  name: string,
  largest: number,
  metadataOf: (size: number, kind: Kind) => object,
): Shape {
  return {
    name: `every kind with ${name}`,
    largest,
    cloud: true,
    async make({ add, size, namespace }) {
      for (const [kind, body] of await samples(namespace))
        await add(kind, { ...body, metadata: { ...metadataOf(size, kind), ...body.metadata } });
    },
  };
}

export const metadataShapes: readonly Shape[] = [
  onEveryKind('many labels, annotations and finalizers', 5000, (size) => ({
    labels: { ...entries(size), constructor: '' },
    annotations: { ...entries(size, '<'), ts: String(MAX_INT64) },
    finalizers: times(size, (name) => `example.com/${name}`),
  })),
  onEveryKind('deep managed fields', DEEPEST, (size, { apiVersion }) => ({
    managedFields: [
      {
        manager: 'deep',
        operation: 'Apply',
        apiVersion,
        fieldsType: 'FieldsV1',
        fieldsV1: nested(size, 'f:a'),
      },
    ],
  })),
  {
    name: 'a ConfigMap with many absent owners',
    largest: 2000,
    make: ({ add, size, namespace }) =>
      add(ConfigMap, {
        metadata: {
          ownerReferences: times(size, (name) => ({
            apiVersion: 'v1',
            kind: 'ConfigMap',
            name,
            uid: namespace + name,
          })),
        },
      }),
  },
  {
    name: 'a long chain of owners',
    largest: 300,
    async make({ add, size }) {
      let owner = await add(ConfigMap, {});
      for (let link = 0; link < size; link++)
        owner = await add(ConfigMap, { metadata: { ownerReferences: [controlledBy(owner)] } });
    },
  },
];
