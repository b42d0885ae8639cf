import { type } from 'arktype';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { type Schema, structureOf } from './standard.js';

const within = (field: z.ZodType) => z.object({ list: z.array(z.object({ field })) });
const Tree: z.ZodType = z.object({ children: z.array(z.lazy(() => Tree)) });
const tagged = (a: z.ZodType, b: z.ZodType) =>
  z.union([z.object({ t: z.literal('a'), a }), z.object({ t: z.literal('b'), b })]);
let count = 0;

it.each<[z.ZodType, string]>([
  [z.date(), ' is a date, which JSON does not have. Use z.iso.datetime().'],
  [z.bigint(), ' is a bigint'],
  [z.set(z.string()), ' is a set'],
  [z.map(z.string(), z.string()), ' is a map'],
  [z.instanceof(URL), ' is a custom'],
  [z.date().optional().nullable(), ' is a date'],
  [z.string().transform((text) => text.length), ' is a transform'],
  [z.stringbool(), ' changes its type'],
  [z.record(z.string(), z.stringbool()), '.* changes its type'],
  [z.int().default(() => count++), ' has a default that changes'],
  [z.string().regex(/a/i), ' has a pattern with flags'],
  [z.stringFormat('word', /^a$/i), ' has a pattern with flags'],
  [z.string().regex(/^(?!a)/), ' has a pattern with a look-around'],
  [z.string().regex(/(a)\1/), ' has a pattern with a look-around'],
  [z.tuple([z.string()]), ' is a tuple'],
  [Tree, '.children[] contains itself'],
  [z.never(), ' can hold no value'],
  [z.null(), ' can hold no value'],
  [z.union([z.number(), z.string()]), ' is a union of number and string'],
  [z.union([z.string(), z.array(z.string())]), ' is a union of string and array'],
  [z.union([z.literal(1), z.string()]), ' is a union of integer and string with checks'],
  [z.union([z.int(), z.url()]), ' is a union of integer and string with checks'],
  [
    z.union([z.object({ a: z.int() }), z.object({ a: z.boolean() })]),
    '.a is a union of integer and boolean',
  ],
  [tagged(z.int().default(1), z.int()), '.a has a default in one alternative'],
  [
    z.union([z.object({ a: z.int() }).meta({ 'x-kubernetes-validations': [] }), z.object({})]),
    ' is a union whose alternatives differ in x-kubernetes-validations',
  ],
  [
    z.union([
      z.object({ a: z.int() }),
      z.looseObject({ b: z.int() }),
      z.record(z.string(), z.int()),
    ]),
    ' is a union whose alternatives differ in additionalProperties',
  ],
  [z.record(z.string().max(3), z.int()), ' limits its keys'],
  [z.object({ a: z.int() }).catchall(z.int()), ' has both named fields and a type for all others'],
  [z.string().meta({ x_kubernetes_list_type: 'set' }), ' has the keyword x_kubernetes_list_type'],
])('refuses case %# with its path', (field, message) => {
  expect(() => structureOf(within(field), 'spec')).toThrow(`spec.list[].field${message}`);
});

const silent = { '~standard': { vendor: 'other', validate: () => ({}) } };

it.each<[unknown, string]>([
  [{ type: 'object' }, 'spec is not a Standard Schema'],
  ['text', 'spec is not a Standard Schema'],
  [silent, 'spec comes from other, which gives no JSON Schema. Give it as { schema, jsonSchema }.'],
  [type({ at: 'Date' }), 'spec.at is not JSON'],
  [type({ size: 'bigint' }), 'spec.size is not JSON'],
  [type({ size: type('string').pipe((text) => text.length) }), 'spec.size changes its type'],
  [
    { '~standard': { vendor: 'other', jsonSchema: { input: () => JSON.parse('{') as object } } },
    'spec cannot be converted by other',
  ],
  [type({ size: 'number = 1' }), 'spec.size has a default that its JSON Schema leaves out'],
])('refuses what a library cannot say, case %#', (schema, message) => {
  expect(() => structureOf(schema as Schema, 'spec')).toThrow(message);
});

it("takes ArkType's defaults from a JSON Schema beside it", () => {
  const schema = type({ size: 'number = 1' });
  expect(structureOf({ schema, jsonSchema: schema.toJsonSchema() }, 'spec').properties).toEqual({
    size: { type: 'number', default: 1 },
  });
});

it('keeps descriptions and extensions through references and wrappers', () => {
  const shared = z.string().meta({ id: 'Name', description: 'A name.', examples: ['a'] });
  const set = { 'x-kubernetes-list-type': 'set' };
  const schema = z.object({
    a: shared,
    b: z
      .array(shared)
      .nullable()
      .meta({ ...set, deprecated: true }),
    refined: z.string().refine(() => false),
  });
  const name = { type: 'string', description: 'A name.', example: 'a' };
  expect(structureOf(schema, 'spec').properties).toEqual({
    a: name,
    b: { type: 'array', items: name, nullable: true, description: 'Deprecated.', ...set },
    refined: { type: 'string' },
  });
});
