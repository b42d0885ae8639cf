// Pure: a JSON Schema as the structural schema of a CRD, or the reason why it cannot be one.

import { isEqual } from '../../values/compare.js';
import { isRecord } from '../../values/json.js';
import { lookup } from '../../values/maps.js';
import { CHECKS, checksOf } from './checks.js';
import {
  INT_OR_STRING,
  type JsonSchema,
  mapValues,
  PRESERVE_UNKNOWN,
  refuse,
  RULES,
  type Structural,
  withoutUndefined,
} from './node.js';
import { type Alternative, nullable, unionOf } from './unions.js';

/** Marks a part that its library could not convert. It holds the problem and the remedy. */
export const REFUSED = 'x-outtree-refused';

const COPIED = [
  ...['description', 'title', 'default', 'example', 'externalDocs'],
  ...[INT_OR_STRING, PRESERVE_UNKNOWN, RULES],
  ...['embedded-resource', 'list-map-keys', 'list-type', 'map-type'].map(
    (key) => `x-kubernetes-${key}`,
  ),
];
/** These say nothing of which values are valid. */
const REMARKS = [
  ...['$schema', '$id', '$comment', '$defs', 'definitions', 'id', 'readOnly', 'writeOnly'],
  ...['contentEncoding', 'contentMediaType', 'examples', 'deprecated'],
];
const SHAPING = [
  'type',
  'nullable',
  'properties',
  'additionalProperties',
  'propertyNames',
  'items',
];
const KNOWN = new Set([...COPIED, ...REMARKS, ...SHAPING, ...CHECKS, 'uniqueItems']);
const IN_A_RULE = 'Say it in a CEL rule or a refinement';

interface Place {
  readonly root: JsonSchema;
  readonly path: string;
  /** The references that were followed to get here. */
  readonly references: readonly string[];
}

/** Throws a `TypeError` that begins with the path of the part which a CRD cannot express. */
export function structuralOf(schema: JsonSchema, path: string): Structural {
  return field(schema, { root: schema, path, references: [] }, '');
}

function field(given: unknown, parent: Place, step: string): Structural {
  const place = { ...parent, path: parent.path + step };
  const { schema } = convert(given, place);
  if (schema.type === 'null' || isEqual(schema.not, {}))
    refuse(place.path, 'can hold no value', 'Remove it, or give it a type');
  return 'default' in schema
    ? { ...schema, default: withDefaults(schema.default, schema) }
    : schema;
}

function convert(given: unknown, at: Place): Alternative {
  const [schema, place] = resolved(given, at);
  const { path } = place;
  if (REFUSED in schema) refuse(path, ...(schema[REFUSED] as [string, string]));
  if ('prefixItems' in schema || Array.isArray(schema.items))
    refuse(path, 'is a tuple', 'Use a list of one type, or an object');
  const unknown = Object.keys(schema).find((key) => !KNOWN.has(key));
  if (unknown)
    refuse(
      path,
      `has the keyword ${unknown}, which a CRD does not`,
      `Check its spelling. ${IN_A_RULE}`,
    );

  const union = alternativesOf(schema, path);
  const shape = union
    ? {
        ...unionOf(
          union.alternatives.map((each) => convert(each, place)),
          path,
          union.junctor,
        ),
        ...checksOf(union.beside, path),
      }
    : shapeOf(schema, place);
  const whole = { ...shape, ...notesOf(schema) };
  return {
    schema: schema.nullable ? nullable(whole) : whole,
    isClosed: schema.additionalProperties === false,
  };
}

/** Follows a reference, and joins the parts of an intersection. */
function resolved(given: unknown, place: Place): [JsonSchema, Place] {
  if (typeof given === 'boolean') return [given ? {} : { not: {} }, place];
  if (!isRecord(given)) refuse(place.path, 'is not a schema', 'Give it an object with a type');
  const { $ref, ...beside } = given;
  if (typeof $ref === 'string') {
    if ($ref === '#' || place.references.includes($ref))
      refuse(place.path, 'contains itself', 'Stop at a fixed depth, or accept any value there');
    const references = [...place.references, $ref];
    return resolved({ ...target($ref, place), ...beside }, { ...place, references });
  }
  const { allOf, ...own } = given;
  if (given.type !== undefined || !Array.isArray(allOf)) return [given, place];
  const parts = allOf.map((part) => resolved(part, place));
  const references = parts.flatMap(([, each]) => each.references);
  const joined = parts.reduce((all, [part]) => intersection(all, part, place.path), {});
  return [
    { ...joined, ...own },
    { ...place, references },
  ];
}

function target(reference: string, { root, path }: Place): JsonSchema {
  const [document, ...steps] = reference.split('/');
  const found = steps
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'))
    .reduce<unknown>((node, step) => (isRecord(node) ? lookup(node, step) : undefined), root);
  if (document !== '#' || !isRecord(found))
    refuse(path, `refers to ${reference}, which is not in the schema`, 'Put it under $defs');
  return found;
}

function intersection(a: JsonSchema, b: JsonSchema, path: string): JsonSchema {
  const joined = mapValues(b, (value, key) => {
    const other = lookup(a, key);
    if (other === undefined || isEqual(other, value) || key === 'description') return value;
    if (key === 'required') return [...new Set([other, value].flat())];
    if (key !== 'properties')
      refuse(path, `is an intersection whose parts differ in ${key}`, 'Write it as one schema');
    const others = other as JsonSchema;
    return {
      ...others,
      ...mapValues(value as JsonSchema, (each, name) =>
        lookup(others, name) ? { allOf: [others[name], each] } : each,
      ),
    };
  });
  return { ...a, ...joined };
}

/** A schema that has one type of its own is no union: its `anyOf` only limits the value. */
function alternativesOf(
  schema: JsonSchema,
  path: string,
): { alternatives: unknown[]; junctor?: 'anyOf' | 'oneOf'; beside: JsonSchema } | undefined {
  const { type } = schema;
  const values = 'const' in schema ? [schema.const] : (schema.enum as unknown[] | undefined);
  if (typeof type === 'string') return undefined;
  if (values) {
    const isWhole = values.every((value) => typeof value !== 'number' || Number.isInteger(value));
    const alternatives = values.map((value) => ({ type: typeOf(value, isWhole), const: value }));
    return { alternatives, beside: { ...schema, const: undefined, enum: undefined } };
  }
  if (Array.isArray(type)) {
    const bare = Object.entries(schema).filter(([key]) => !COPIED.includes(key));
    const alternatives = type.map((each: unknown) => ({ ...Object.fromEntries(bare), type: each }));
    return { alternatives, beside: {} };
  }
  const junctor = (['anyOf', 'oneOf'] as const).find((key) => Array.isArray(schema[key]));
  if (!junctor || 'properties' in schema) return undefined;
  const stray = ['items', 'additionalProperties', 'propertyNames', 'uniqueItems'].find(
    (key) => key in schema,
  );
  if (stray) refuse(path, `has ${stray} beside a union`, 'Move it into each alternative');
  const beside = { ...schema, [junctor]: undefined };
  return { alternatives: schema[junctor] as unknown[], junctor, beside };
}

function typeOf(value: unknown, isWhole: boolean): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  return isWhole && typeof value === 'number' ? 'integer' : typeof value;
}

function shapeOf(schema: JsonSchema, place: Place): Structural {
  const type = (schema.type ?? (schema.properties && 'object') ?? (schema.items && 'array')) as
    string | undefined;
  const checks = checksOf(schema, place.path);
  if (type === 'object') return { type, ...fieldsOf(schema, place), ...checks };
  if (type === 'array') return { type, ...itemsOf(schema, place), ...checks };
  if (type !== undefined) return { type, ...checks };
  return schema[INT_OR_STRING] ? checks : { [PRESERVE_UNKNOWN]: true, nullable: true, ...checks };
}

function itemsOf({ items = true, uniqueItems }: JsonSchema, place: Place): Structural {
  const item = field(items, place, '[]');
  if (!uniqueItems) return { items: item };
  if (item.type === 'object' || item.type === 'array' || !item.type)
    refuse(place.path, 'has unique items that are not scalars', 'Make it a list of the type map');
  return { items: item, 'x-kubernetes-list-type': 'set' };
}

function fieldsOf(schema: JsonSchema, place: Place): Structural {
  const { properties, additionalProperties: others = !properties, propertyNames = true } = schema;
  const [{ type, enum: names, description, ...keyChecks }] = resolved(propertyNames, place);
  if (Object.keys(keyChecks).length > 0 || (type ?? 'string') !== 'string')
    refuse(place.path, 'limits its keys', `Allow any string as a key. ${IN_A_RULE}`);
  const listed =
    Array.isArray(names) && Object.fromEntries(names.map((name) => [String(name), others]));
  const declared = mapValues({ ...listed, ...(properties as JsonSchema) }, (each, name) =>
    field(each, place, `.${name}`),
  );
  const own = Object.keys(declared).length > 0 ? { properties: declared } : {};
  // The server prunes the fields that a closed object would refuse.
  if (others === false || listed) return own;
  if (others === true || isEqual(others, {})) return { ...own, [PRESERVE_UNKNOWN]: true };
  if (own.properties)
    refuse(
      place.path,
      'has both named fields and a type for all others',
      'Move the others into a record of their own',
    );
  return { additionalProperties: field(others, place, '.*') };
}

function notesOf(schema: JsonSchema): Structural {
  const { description, deprecated, examples, example } = schema;
  return withoutUndefined({
    ...Object.fromEntries(COPIED.map((key) => [key, schema[key]])),
    description: deprecated ? ['Deprecated.', description].join(' ').trim() : description,
    example: example ?? (examples as unknown[] | undefined)?.[0],
  });
}

/** The server tests a default against the rules as it is written, without the defaults inside it. */
export function withDefaults(value: unknown, schema: Structural): unknown {
  const { properties = {}, additionalProperties = {}, items = {} } = schema;
  if (Array.isArray(value)) return value.map((item) => withDefaults(item, items));
  if (!isRecord(value)) return value;
  return withoutUndefined({
    ...mapValues(properties, (each) => each.default),
    ...mapValues(withoutUndefined(value), (member, name) =>
      withDefaults(member, lookup(properties, name) ?? additionalProperties),
    ),
  });
}
