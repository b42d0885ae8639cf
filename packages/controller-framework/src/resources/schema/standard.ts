// What is asked of a schema library, through https://standardschema.dev.

import { messageOf } from '../../support/errors.js';
import { isEqual } from '../../values/compare.js';
import { lookup } from '../../values/maps.js';
import { type JsonSchema, refuse, type Structural } from './node.js';
import { structuralOf } from './structural.js';
import { optionsFor } from './vendors.js';

type Step = PropertyKey | { readonly key: PropertyKey };

interface Verdict {
  readonly issues?: readonly { readonly message: string; readonly path?: readonly Step[] }[];
}

interface StandardSchema {
  readonly '~standard': {
    readonly vendor: string;
    readonly validate: (value: unknown) => Verdict | Promise<Verdict>;
    readonly types?: { readonly input: unknown; readonly output: unknown };
    readonly jsonSchema?: Record<
      'input' | 'output',
      (options: { target: string; libraryOptions?: Record<string, unknown> }) => JsonSchema
    >;
  };
}

/**
 * A Standard Schema that can convert itself to JSON Schema, as those of Zod 4 and ArkType can. For
 * any other, give the `jsonSchema` beside it. That alone gives a CRD, but no type or validation.
 */
export type Schema =
  StandardSchema | { readonly jsonSchema: object; readonly schema?: StandardSchema };

export type TypeOf<S, Side extends 'input' | 'output'> = S extends StandardSchema
  ? NonNullable<S['~standard']['types']>[Side]
  : S extends { readonly schema: infer Inner }
    ? TypeOf<Inner, Side>
    : Record<string, unknown>;

const GIVE_BOTH = 'Give it as { schema, jsonSchema }';

export function structureOf(schema: Schema, path: string): Structural {
  if (!('~standard' in Object(schema) || 'jsonSchema' in Object(schema)))
    refuse(path, 'is not a Standard Schema', 'Give a JSON Schema as { jsonSchema }');
  if (!('~standard' in schema)) return structuralOf(schema.jsonSchema as JsonSchema, path);
  const written = structuralOf(converted(schema, 'input', path), path);
  assertStoredAsRead(written, converted(schema, 'output', path), path);
  return written;
}

export async function issuesOf(
  schema: Schema,
  value: unknown,
): Promise<{ steps: PropertyKey[]; message: string }[]> {
  const standard = '~standard' in schema ? schema : schema.schema;
  const { issues = [] } = (await standard?.['~standard'].validate(value)) ?? {};
  return Array.from(issues, ({ message, path = [] }) => ({
    steps: Array.from(path, (step) => (typeof step === 'object' ? step.key : step)),
    message,
  }));
}

function converted(schema: StandardSchema, side: 'input' | 'output', path: string): JsonSchema {
  const { vendor, jsonSchema } = schema['~standard'];
  if (!jsonSchema) refuse(path, `comes from ${vendor}, which gives no JSON Schema`, GIVE_BOTH);
  try {
    return jsonSchema[side]({ target: 'draft-2020-12', libraryOptions: optionsFor(vendor) });
  } catch (error) {
    return refuse(path, `cannot be converted by ${vendor} (${messageOf(error)})`, GIVE_BOTH);
  }
}

/** A controller reads what is stored, with the type of the library's output. So they must agree. */
function assertStoredAsRead(written: Structural, output: JsonSchema, root: string): void {
  const compare = (stored: Structural, read: Structural, path: string): void => {
    if (stored.type !== read.type)
      refuse(path, 'changes its type when it is parsed', 'Convert the value in the controller');
    if ('default' in read && !isEqual(stored.default, read.default))
      refuse(path, 'has a default that changes', 'Use a constant, or set it in a mutating webhook');
    for (const [name, field] of Object.entries(stored.properties ?? {})) {
      const isAlwaysThere = stored.required?.includes(name) ?? false;
      if (read.required?.includes(name) && !isAlwaysThere && !('default' in field))
        refuse(`${path}.${name}`, 'has a default that its JSON Schema leaves out', GIVE_BOTH);
      compare(field, lookup(read.properties, name) ?? field, `${path}.${name}`);
    }
    if (stored.items && read.items) compare(stored.items, read.items, `${path}[]`);
    if (stored.additionalProperties && read.additionalProperties)
      compare(stored.additionalProperties, read.additionalProperties, `${path}.*`);
  };
  compare(written, structuralOf(output, root), root);
}
