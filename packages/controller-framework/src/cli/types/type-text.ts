// Pure: a structural schema as the text of a type. It names no global, since a kind may hide one.

import type { Field } from './field.js';

const KEYWORDS = new RegExp(
  `^(x-.*|\\$schema|id|title|description|example|externalDocs|default|type|format|nullable|enum|pattern|required|items|properties|additionalProperties|uniqueItems|multipleOf|(all|any|one)Of|not|(min|max)(imum|Length|Items|Properties)|exclusiveM(in|ax)imum)$`,
);
const ANY_FIELD = 'readonly [key: string]: unknown;';
const OF_A_RESOURCE = {
  apiVersion: 'readonly apiVersion: string;',
  kind: 'readonly kind: string;',
  metadata: `readonly metadata?: { readonly name?: string; ${ANY_FIELD.slice(0, -1)} };`,
};

/** One field of an object type with its comment, as lines of text. */
export type Member = string;

export function membersOf(schema: Field, omitted: readonly string[] = []): Member[] {
  schema.allowOnly(KEYWORDS);
  const [properties, others] = [schema.at('properties'), schema.at('additionalProperties')];
  const required = new Set(
    schema
      .at('required')
      .items()
      .map((name) => name.text()),
  );
  const declared = properties
    .keys()
    .filter((name) => !omitted.includes(name))
    .map((name) => {
      const field = properties.at(name);
      const key = /^[A-Za-z_$][\w$]*$/.test(name) ? name : JSON.stringify(name);
      const preset = field.at('default');
      const comment = commentOf(
        field.at('description').optionalText(),
        preset.isSet ? { defaultValue: JSON.stringify(preset.value) } : {},
      );
      return `${comment}readonly ${key}${required.has(name) ? '' : '?'}: ${typeOf(field)};`;
    });
  const hasOthers = others.isSet && others.value !== false;
  if (hasOthers && others.value !== true && declared.length + omitted.length === 0)
    return [`readonly [key: string]: ${typeOf(others)};`];
  const isOpen = hasOthers || schema.at('x-kubernetes-preserve-unknown-fields').flag();
  return isOpen ? [...declared, ANY_FIELD] : declared;
}

export function blockOf(members: readonly Member[]): string {
  return `{\n  ${members.join('\n').replaceAll('\n', '\n  ')}\n}`;
}

/** Nothing in the text can end the comment or be taken for a tag. */
export function commentOf(text: string, tags: Readonly<Record<string, string>> = {}): string {
  const linesOf = (prose: string): string[] =>
    prose
      .replaceAll('*/', '*\\/')
      .replace(/(?<!\w)@/g, '\\@')
      .trim()
      .split(/\r\n|[\n\r\u2028\u2029]/)
      .map((line) => line.replace(/[\p{Cc}\p{Bidi_Control}]/gu, ' ').trimEnd());
  const lines = [
    ...(text.trim() ? linesOf(text) : []),
    ...Object.entries(tags).map(([tag, value]) => `@${tag} ${linesOf(value).join(' ')}`.trim()),
  ];
  if (lines.length <= 1) return lines.map((line) => `/** ${line} */\n`).join('');
  return `/**\n${lines.map((line) => ` * ${line}`.trimEnd()).join('\n')}\n */\n`;
}

function typeOf(schema: Field): string {
  return alternativesOf(schema).join(' | ');
}

function alternativesOf(schema: Field): string[] {
  schema.allowOnly(KEYWORDS);
  const types = typesOf(schema);
  const values = schema
    .at('enum')
    .items()
    .flatMap(({ value }) => (value === null ? [] : [value]));
  const isListed = values.length > 0 && values.every((value) => types.includes(typeof value));
  const present = isListed ? [...new Set(values.map((value) => JSON.stringify(value)))] : types;
  return schema.at('nullable').flag() && types[0] !== 'unknown' ? [...present, 'null'] : present;
}

function typesOf(schema: Field): string[] {
  if (schema.at('x-kubernetes-int-or-string').flag()) return ['number', 'string'];
  const given = schema.at('type');
  if (!given.isSet && schema.at('x-kubernetes-preserve-unknown-fields').flag()) return ['unknown'];
  const type = given.oneOf('object', 'array', 'string', 'integer', 'number', 'boolean');
  if (type === 'object') return [objectOf(schema)];
  if (type !== 'array') return [type === 'integer' ? 'number' : type];
  const items = alternativesOf(schema.at('items'));
  const item = items.join(' | ');
  return [`readonly ${items.length > 1 || item.startsWith('readonly') ? `(${item})` : item}[]`];
}

function objectOf(schema: Field): string {
  const implied = schema.at('x-kubernetes-embedded-resource').flag() ? OF_A_RESOURCE : {};
  const members = [...Object.values<string>(implied), ...membersOf(schema, Object.keys(implied))];
  return blockOf(members.length > 0 ? members : ['readonly [key: string]: never;']);
}
