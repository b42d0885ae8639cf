import { expect, it } from 'vitest';
import type { JsonSchema } from './node.js';
import { structuralOf } from './structural.js';

const text = { type: 'string' };
const integer = { type: 'integer' };
const intOrString = { 'x-kubernetes-int-or-string': true };
const open = { 'x-kubernetes-preserve-unknown-fields': true };
const object = (properties: object, more?: object) => ({ type: 'object', properties, ...more });
const closed = (name: string) =>
  object({ [name]: text }, { required: [name], additionalProperties: false });
const without = (name: string) => ({ not: { anyOf: [{ required: [name] }] } });

it.each<[JsonSchema[], JsonSchema]>([
  [[text, text], text],
  [[{ ...text, nullable: true }, text], { ...text, nullable: true, anyOf: [{}, {}] }],
  [
    [{ const: 'a', description: 'A' }, { enum: ['a', 'b'] }],
    { ...text, description: 'A', enum: ['a', 'b'] },
  ],
  [
    [{ const: 'a' }, { ...text, minLength: 3 }],
    { ...text, anyOf: [{ enum: ['a'] }, { minLength: 3 }] },
  ],
  [
    [{ ...text, const: 'a', allOf: [{ minLength: 1 }] }, { type: 'null' }],
    { ...text, nullable: true, allOf: [{ minLength: 1 }, { enum: ['a'] }] },
  ],
  [
    [
      { ...integer, minimum: 1, format: 'int32' },
      { ...text, pattern: '%' },
    ],
    { ...intOrString, minimum: 1, pattern: '%' },
  ],
  [[integer, { enum: ['a.b', 'c'] }], { ...intOrString, pattern: '^(a\\.b|c)$' }],
  [[integer, { ...text, format: 'uuid', pattern: '-' }], { ...intOrString, pattern: '-' }],
  [[{ type: 'number', const: 1 }, { const: 'a' }], { ...intOrString, enum: [1, 'a'] }],
  [
    [{ items: { const: 'a' } }, { items: { const: 'b' }, maxItems: 1 }],
    {
      type: 'array',
      items: { ...text, enum: ['a', 'b'] },
      anyOf: [{ items: { enum: ['a'] } }, { items: { enum: ['b'] }, maxItems: 1 }],
    },
  ],
  [
    [closed('a'), closed('b')],
    object(
      { a: text, b: text },
      {
        anyOf: [
          { allOf: [{ required: ['a'] }, without('b')] },
          { allOf: [{ required: ['b'] }, without('a')] },
        ],
      },
    ),
  ],
  [
    [object({ a: text }), object({ b: text }, open)],
    object({ a: text, b: text }, { ...open, anyOf: [{}, {}] }),
  ],
])('joins %j', (anyOf, expected) => {
  expect(structuralOf({ anyOf }, 'spec')).toStrictEqual(expected);
});

it('gives a tagged union all the fields, and the demands of each alternative', () => {
  const size = { ...integer, default: 1 };
  const oneOf = [
    object({ tag: { const: 'a' }, size, a: text }, { required: ['tag', 'a'] }),
    object({ tag: { const: 'b' }, size }, { required: ['tag'] }),
  ];
  expect(structuralOf({ oneOf, minProperties: 1 }, 'spec')).toStrictEqual({
    ...object({ tag: { ...text, enum: ['a', 'b'] }, size, a: text }),
    required: ['tag'],
    minProperties: 1,
    oneOf: [
      { properties: { tag: { enum: ['a'] } }, required: ['tag', 'a'] },
      { properties: { tag: { enum: ['b'] } }, required: ['tag'] },
    ],
  });
});

it.each<[JsonSchema[], string]>([
  [[integer, text, { type: 'boolean' }], 'a union of integer and string and boolean'],
  [[{ type: 'number', enum: [1, 1.5] }, { const: 'a' }], 'a union of number and string'],
  [[integer, { type: 'boolean' }], 'a union of integer and boolean'],
  ...['allOf', 'anyOf', 'oneOf'].map((key): [JsonSchema[], string] => [
    [integer, { ...text, [key]: [{ enum: ['a'] }] }],
    'checks that would apply to both',
  ]),
  [[{ ...integer, not: { enum: [1] } }, text], 'checks that would apply to both'],
  [[{ ...integer, 'x-kubernetes-validations': [] }, text], 'checks that would apply to both'],
  [[{ type: 'null' }], 'can hold no value'],
])('refuses to join %j', (anyOf, message) => {
  expect(() => structuralOf({ anyOf }, 'spec')).toThrow(message);
});
