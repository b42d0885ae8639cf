import { expect, it } from 'vitest';
import type { JsonSchema } from './node.js';
import { structuralOf } from './structural.js';

const text = { type: 'string' };
const open = { 'x-kubernetes-preserve-unknown-fields': true };
const intOrString = { 'x-kubernetes-int-or-string': true };
const object = (properties: object, more?: object) => ({ type: 'object', properties, ...more });

it.each<JsonSchema>([
  { type: 'integer', format: 'int32', minimum: 0, exclusiveMinimum: true, multipleOf: 2 },
  { type: 'string', nullable: true, default: 'a', title: 'A', pattern: '^[(?=]\\(?=\\\\1$' },
  { type: 'string', format: 'date-time', pattern: 'Z$' },
  { type: 'string', format: 'jwt' },
  { ...intOrString, pattern: '%$' },
  {
    type: 'object',
    ...open,
    'x-kubernetes-embedded-resource': true,
    'x-kubernetes-map-type': 'atomic',
  },
  object({ a: text, b: text }, { oneOf: [{ required: ['a'] }, { required: ['b'] }] }),
  object({ a: text }, { not: { properties: { a: { enum: ['x'] } } }, maxProperties: 1 }),
  { type: 'array', items: text, anyOf: [{ items: { minLength: 1 } }, { maxItems: 1 }] },
  JSON.parse(
    '{"type":"object","properties":{"__proto__":{"type":"string"},"constructor":{"type":"string"}}}',
  ) as JsonSchema,
])('leaves %j as it is', (schema) => {
  expect(structuralOf(schema, 'spec')).toEqual(schema);
});

it.each<[JsonSchema, JsonSchema]>([
  [{}, { ...open, nullable: true }],
  [{ type: 'object' }, { type: 'object', ...open }],
  [object({}), { type: 'object' }],
  [{ properties: { a: text }, additionalProperties: true }, object({ a: text }, open)],
  [
    { items: text, uniqueItems: true },
    { type: 'array', items: text, 'x-kubernetes-list-type': 'set' },
  ],
  [
    { type: 'number', minimum: 1, exclusiveMinimum: 0 },
    { type: 'number', minimum: 1 },
  ],
  [
    { type: 'number', minimum: 1, exclusiveMinimum: 1 },
    { type: 'number', minimum: 1, exclusiveMinimum: true },
  ],
  [
    { type: 'number', maximum: 1, exclusiveMaximum: 2 },
    { type: 'number', maximum: 1 },
  ],
  [
    { type: 'number', maximum: 3, exclusiveMaximum: 2 },
    { type: 'number', maximum: 2, exclusiveMaximum: true },
  ],
  [
    { ...text, format: 'cidrv4', pattern: '\\u00e9\\u{1F600}\\\\u00e9' },
    { ...text, pattern: '\\x{00e9}\\x{1F600}\\\\u00e9' },
  ],
  [
    { ...text, format: 'hostname', pattern: '(?=a)' },
    { ...text, format: 'hostname' },
  ],
  [{ const: true }, { type: 'boolean', enum: [true] }],
  [{ enum: ['a', null] }, { ...text, allOf: [{ enum: ['a'] }], nullable: true }],
  [{ enum: [1, 2.5] }, { type: 'number', enum: [1, 2.5] }],
  [
    { enum: ['a', 'bc'], minLength: 2 },
    { ...text, enum: ['a', 'bc'], minLength: 2 },
  ],
  [
    { type: ['string', 'null'], maxLength: 1 },
    { ...text, maxLength: 1, nullable: true },
  ],
  [{ type: ['integer', 'string'] }, intOrString],
  [{ anyOf: [{ type: 'integer' }, text], ...intOrString }, intOrString],
  [{ anyOf: [text, {}] }, { ...open, nullable: true }],
  [
    { $ref: '#/$defs/a~1b', title: 'T', $defs: { 'a/b': text } },
    { ...text, title: 'T' },
  ],
  [
    {
      allOf: [
        object({ a: text }, { required: ['a'] }),
        object({ a: { minLength: 1 }, b: text }, { required: ['b'] }),
      ],
    },
    object({ a: { ...text, minLength: 1 }, b: text }, { required: ['a', 'b'] }),
  ],
  [
    { type: 'array', items: object({ a: { ...text, default: 'x' } }), default: [{}, { a: 'y' }] },
    {
      type: 'array',
      items: object({ a: { ...text, default: 'x' } }),
      default: [{ a: 'x' }, { a: 'y' }],
    },
  ],
])('turns %j into %j', (given, expected) => {
  expect(structuralOf(given, 'spec')).toStrictEqual(expected);
});

it.each<[JsonSchema, string]>([
  [{ $ref: '#' }, 'spec contains itself'],
  [{ $ref: 'https://example.com/a' }, 'spec refers to https://example.com/a'],
  [{ $ref: '#/$defs/absent' }, 'spec refers to #/$defs/absent'],
  [object({ a: 'string' }), 'spec.a is not a schema'],
  [object({ a: false }), 'spec.a can hold no value'],
  [{ ...text, if: {} }, 'spec has the keyword if'],
  [{ items: [text] }, 'spec is a tuple'],
  [{ items: object({}), uniqueItems: true }, 'spec has unique items that are not scalars'],
  [{ allOf: [text, { type: 'integer' }] }, 'spec is an intersection whose parts differ in type'],
  [object({}, { anyOf: [{ properties: { a: text } }] }), 'spec.a has type under allOf'],
  [{ ...text, not: true }, 'spec has a condition that is not a schema'],
  [{ anyOf: [{ type: 'array' }], items: text }, 'spec has items beside a union'],
])('refuses %j', (schema, message) => {
  expect(() => structuralOf(schema, 'spec')).toThrow(message);
});
