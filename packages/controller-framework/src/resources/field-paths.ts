// Pure: the parts of a CRD that point at fields. The server does not check that those exist.

import { lookup } from '../values/maps.js';
import type { Column, VersionDefinition } from './definition.js';
import { PRESERVE_UNKNOWN, refuse, type Structural, withoutUndefined } from './schema/node.js';

const USUAL_COLUMNS: Readonly<Record<string, Column>> = {
  Ready: { jsonPath: '.status.conditions[?(@.type=="Ready")].status' },
  Age: { jsonPath: '.metadata.creationTimestamp' },
};
const TIME = { type: 'string', format: 'date-time' };
/** A CRD may not describe the metadata. */
const METADATA: Structural = {
  [PRESERVE_UNKNOWN]: true,
  properties: { generation: { type: 'integer' }, creationTimestamp: TIME, deletionTimestamp: TIME },
};
const SCALARS = ['integer', 'number', 'boolean'];

export function columnsOf(
  { columns = {} }: VersionDefinition,
  root: Structural,
): (Column & { name: string; type: string })[] {
  const headings = Object.keys(columns).map((name) => name.toLowerCase());
  const usual = Object.entries(USUAL_COLUMNS).filter(
    ([name]) => !headings.includes(name.toLowerCase()),
  );
  return [...Object.entries(columns), ...usual].flatMap(([name, given]) => {
    if (given === false) return [];
    const column: Column = typeof given === 'string' ? { jsonPath: given } : given;
    const { type = '', format } = fieldAt(root, column.jsonPath, `the column ${name}`);
    const inferred = format === 'date-time' ? 'date' : SCALARS.includes(type) ? type : 'string';
    return { name, ...column, type: column.type ?? (inferred as 'string') };
  });
}

export function scaleOf(
  { scale }: VersionDefinition,
  root: Structural,
):
  { specReplicasPath: string; statusReplicasPath: string; labelSelectorPath?: string } | undefined {
  if (!scale) return undefined;
  const {
    specReplicasPath = '.spec.replicas',
    statusReplicasPath = '.status.replicas',
    labelSelectorPath,
  } = scale === true ? {} : scale;
  assertType(root, specReplicasPath, 'scale.specReplicasPath', ['integer']);
  assertType(root, statusReplicasPath, 'scale.statusReplicasPath', ['integer']);
  if (labelSelectorPath) assertType(root, labelSelectorPath, 'scale.labelSelectorPath', ['string']);
  return withoutUndefined({ specReplicasPath, statusReplicasPath, labelSelectorPath });
}

export function selectableFieldsOf(
  { selectableFields }: VersionDefinition,
  root: Structural,
): { jsonPath: string }[] | undefined {
  return selectableFields?.map((jsonPath) => {
    assertType(root, jsonPath, 'selectableFields', ['string', 'integer', 'boolean']);
    return { jsonPath };
  });
}

function assertType(root: Structural, path: string, user: string, types: readonly string[]): void {
  const { type } = fieldAt(root, path, user);
  if (type !== undefined && !types.includes(type))
    refuse(user, `names ${path}, which has the type ${type}`, `It must be ${types.join(' or ')}`);
}

/** Gives an empty schema where the path leads into what the schema leaves open. */
function fieldAt(root: Structural, path: string, user: string): Structural {
  if (!path.startsWith('.')) refuse(user, `names ${path}`, 'Begin the path with a dot');
  const steps = path.match(/\[[^\]]*\]|\.(\\.|[^.[\\])*/g) ?? [];
  let field: Structural = { properties: { ...root.properties, metadata: METADATA } };
  for (const step of steps) {
    const name = step.slice(1).replace(/\\(.)/g, '$1');
    const isOpen = /^\.\*?$|^\[['"]/.test(step);
    const next = step.startsWith('[')
      ? field.items
      : (lookup(field.properties, name) ?? field.additionalProperties);
    if (isOpen || (!next && field[PRESERVE_UNKNOWN])) return {};
    field =
      next ??
      refuse(
        user,
        `names ${path}, which is not in the schema`,
        'Declare the field, or correct the path',
      );
  }
  return field;
}
