// Pure: the keywords that limit a value without giving it a type.

import { isRecord } from '../../values/json.js';
import { type JsonSchema, mapValues, refuse, type Structural, withoutUndefined } from './node.js';

const COPIED = [
  ...['minLength', 'maxLength', 'minItems', 'maxItems', 'minProperties', 'maxProperties'],
  ...['multipleOf', 'required'],
];
const BOUNDS = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'];
const JUNCTORS = ['allOf', 'anyOf', 'oneOf'];
export const CHECKS = [
  ...COPIED,
  ...BOUNDS,
  ...JUNCTORS,
  'not',
  'enum',
  'const',
  'format',
  'pattern',
];

/** The formats of strings that the API server checks. It warns of any other. */
const FORMATS = new Set(
  `bsonobjectid byte cidr creditcard date date-time datetime duration email hexcolor hostname ipv4
   ipv6 isbn isbn10 isbn13 k8s-long-name k8s-short-name mac password rgbcolor ssn uri uuid uuid3
   uuid4 uuid5`.split(/\s+/),
);
/** Libraries spell these out with a look-ahead, and the server's own check stands in for that. */
const SUFFICIENT_FORMATS: readonly unknown[] = ['email', 'hostname'];

/** The checks of one schema in the dialect of a CRD, which is OpenAPI 3.0 with Go's patterns. */
export function checksOf(schema: JsonSchema, path: string): Structural {
  const nested = (each: unknown): Structural => conditionOf(each, path);
  return withoutUndefined({
    ...Object.fromEntries(COPIED.map((key) => [key, schema[key]])),
    ...Object.fromEntries(
      JUNCTORS.map((key) => [key, (schema[key] as unknown[] | undefined)?.map(nested)]),
    ),
    not: schema.not === undefined ? undefined : nested(schema.not),
    enum: schema.const !== undefined ? [schema.const] : (schema.enum as unknown[] | undefined),
    ...bound(schema, 'minimum', 'exclusiveMinimum', 1),
    ...bound(schema, 'maximum', 'exclusiveMaximum', -1),
    ...textChecks(schema, path),
  });
}

/** What a schema demands, in the form that may stand under `anyOf` beside its structure. */
export function demandsOf(schema: Structural): Structural {
  const fields = Object.entries(mapValues(schema.properties ?? {}, demandsOf)).filter(
    ([, demands]) => Object.keys(demands).length > 0,
  );
  return withoutUndefined({
    ...Object.fromEntries(CHECKS.map((key) => [key, schema[key]])),
    properties: fields.length > 0 ? Object.fromEntries(fields) : undefined,
    items: schema.items && demandsOf(schema.items),
  });
}

function conditionOf(schema: unknown, path: string): Structural {
  const remedy = 'Declare the field itself, and say the rest in a CEL rule';
  if (!isRecord(schema)) refuse(path, 'has a condition that is not a schema', remedy);
  const { properties, items, ...rest } = schema;
  const stray = Object.keys(rest).find((key) => !CHECKS.includes(key));
  if (stray) refuse(path, `has ${stray} under allOf, anyOf, oneOf or not`, remedy);
  return withoutUndefined({
    ...checksOf(rest, path),
    properties: isRecord(properties)
      ? mapValues(properties, (each, name) => conditionOf(each, `${path}.${name}`))
      : undefined,
    items: items === undefined ? undefined : conditionOf(items, `${path}[]`),
  });
}

function bound(schema: JsonSchema, key: string, exclusiveKey: string, inward: number): JsonSchema {
  const [inclusive, exclusive] = [schema[key], schema[exclusiveKey]];
  if (typeof exclusive !== 'number') return { [key]: inclusive, [exclusiveKey]: exclusive };
  return typeof inclusive === 'number' && (inclusive - exclusive) * inward > 0
    ? { [key]: inclusive }
    : { [key]: exclusive, [exclusiveKey]: true };
}

function textChecks({ format, pattern, allOf }: JsonSchema, path: string): JsonSchema {
  const isSpeltOut = (pattern ?? allOf) !== undefined && !FORMATS.has(format as string);
  if (typeof pattern !== 'string') return { format: isSpeltOut ? undefined : format };
  const translated = goPattern(pattern);
  if (translated === undefined && !SUFFICIENT_FORMATS.includes(format)) {
    refuse(
      path,
      "has a pattern with a look-around or a back-reference, which the API server's RE2 lacks",
      'Write it without one, or test it in a refinement',
    );
  }
  return { format: isSpeltOut ? undefined : format, pattern: translated };
}

function goPattern(pattern: string): string | undefined {
  const outsideClasses = pattern.replace(/\\[^1-9k]|\[(\\[^]|[^\]\\])*\]/g, '.');
  if (/\(\?<?[=!]|\\[1-9k]/.test(outsideClasses)) return undefined;
  return pattern.replace(
    /\\(?:u([\da-fA-F]{4})|u\{([\da-fA-F]+)\}|[^])/g,
    (escape, short?: string, long?: string) =>
      (short ?? long) ? `\\x{${short ?? long ?? ''}}` : escape,
  );
}
