// Pure: the schema of a whole object of one version.

import type { VersionDefinition } from './definition.js';
import { refuse, RULES, type Structural, withoutUndefined } from './schema/node.js';
import { type Schema, structureOf } from './schema/standard.js';
import { withDefaults } from './schema/structural.js';

const GENERATION = { type: 'integer', format: 'int64', minimum: 0 };
const OF_THE_WHOLE = [RULES, 'minProperties', 'allOf', 'anyOf', 'oneOf', 'not'];

export const MANAGED_STATUS: Readonly<Record<string, Structural>> = {
  observedGeneration: { ...GENERATION, description: 'The generation that was last reconciled.' },
  conditions: {
    type: 'array',
    description: 'What the controller last found. Ready sums it up.',
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['type'],
    items: {
      type: 'object',
      required: ['type', 'status', 'reason', 'message', 'lastTransitionTime'],
      properties: {
        type: { type: 'string', maxLength: 316 },
        status: { type: 'string', enum: ['True', 'False', 'Unknown'] },
        reason: { type: 'string', maxLength: 1024 },
        message: { type: 'string', maxLength: 32768 },
        lastTransitionTime: { type: 'string', format: 'date-time' },
        observedGeneration: GENERATION,
      },
    },
  },
};

export function objectSchemaOf(version: VersionDefinition, description?: string): Structural {
  const spec = version.spec && specOf(version.spec);
  return withoutUndefined({
    type: 'object',
    description,
    required: spec && !('default' in spec) ? ['spec'] : undefined,
    properties: {
      apiVersion: { type: 'string' },
      kind: { type: 'string' },
      metadata: { type: 'object' },
      ...(spec && { spec }),
      status: statusOf(version.status),
    },
    [RULES]: version.rules,
  });
}

/** A stored object always has a spec, since the defaults inside an absent one would not be set. */
function specOf(schema: Schema): Structural {
  const spec = objectOf(schema, 'spec');
  const mayBeEmpty = !spec.required?.length && !OF_THE_WHOLE.some((key) => key in spec);
  return mayBeEmpty ? { default: withDefaults({}, spec), ...spec } : spec;
}

function statusOf(schema: Schema | undefined): Structural {
  const { required, ...status }: Structural = schema ? objectOf(schema, 'status') : {};
  if (['additionalProperties', 'anyOf', 'oneOf'].some((key) => key in status))
    refuse('status', 'is a record or a union', 'Move that into a field of the status');
  for (const name of Object.keys(MANAGED_STATUS)) {
    if (status.properties?.[name]) refuse(`status.${name}`, 'is part of every status', 'Remove it');
  }
  return { ...status, type: 'object', properties: { ...status.properties, ...MANAGED_STATUS } };
}

function objectOf(schema: Schema, path: string): Structural {
  const structure = structureOf(schema, path);
  if (structure.type !== 'object' || structure.nullable)
    refuse(path, 'is not always an object', 'Put the value in a field of one');
  return structure;
}
