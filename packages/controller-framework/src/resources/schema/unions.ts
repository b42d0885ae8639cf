// Pure: one structural schema for a union, which a CRD can say only of alternatives of one type.

import { isEqual } from '../../values/compare.js';
import { groupBy, lookup } from '../../values/maps.js';
import { CHECKS, demandsOf } from './checks.js';
import {
  INT_OR_STRING,
  PRESERVE_UNKNOWN,
  refuse,
  RULES,
  type Structural,
  withoutUndefined,
} from './node.js';

export interface Alternative {
  readonly schema: Structural;
  /** It refuses the fields that it does not declare. */
  readonly isClosed?: boolean;
}

const MERGED = [...CHECKS, 'type', 'nullable', 'properties', 'items', 'description', 'title'];

export function unionOf(
  alternatives: readonly Alternative[],
  path: string,
  junctor: 'anyOf' | 'oneOf' = 'anyOf',
): Structural {
  const present = alternatives.filter(({ schema }) => schema.type !== 'null');
  const isNullable = alternatives.some(({ schema }) => schema.type === 'null' || schema.nullable);
  if (present.length === 0) return { type: 'null' };
  const anything = present.find(({ schema }) => !schema.type && schema[PRESERVE_UNKNOWN]);
  if (anything) return anything.schema;
  const groups = groupBy(present, ({ schema }) => schema.type ?? 'integer or string');
  const merged = new Map([...groups].map(([type, same]) => [type, ofOneType(same, path, junctor)]));
  const [only] = merged.values();
  const [text, number] = [merged.get('string'), merged.get('number')];
  const integer = number?.enum?.every(Number.isInteger) ? number : merged.get('integer');
  const union =
    (merged.size === 1 && only) ||
    (merged.size === 2 && integer && text && intOrString(integer, text, path)) ||
    refuse(
      path,
      `is a union of ${[...merged.keys()].join(' and ')}, and only integer and string can share a field`,
      'Give each alternative a field of its own, or accept any value and add a refinement',
    );
  return isNullable ? nullable(union) : union;
}

/** The server refuses a null under any `enum`, but does not look into `allOf` for one. */
export function nullable({ enum: values, ...schema }: Structural): Structural {
  const listed = values ? [{ enum: values.filter((value) => value !== null) }] : [];
  const allOf = [...((schema.allOf ?? []) as Structural[]), ...listed];
  return { ...schema, nullable: true, ...(allOf.length > 0 && { allOf }) };
}

function ofOneType(
  alternatives: readonly Alternative[],
  path: string,
  junctor: string,
): Structural {
  const schemas = alternatives.map(({ schema }) => schema);
  const [first = {}] = schemas;
  if (schemas.every((each) => isEqual(each, first))) return first;
  const shared = sharedKeywords(schemas, path);
  if (schemas.every((each) => isEqual(Object.keys(demandsOf(each)), ['enum'])))
    return { ...shared, enum: [...new Set(schemas.flatMap((each) => each.enum))] };

  const names = [...new Set(schemas.flatMap(({ properties = {} }) => Object.keys(properties)))];
  const fields = names.map((name) => [name, fieldOf(schemas, name, `${path}.${name}`)] as const);
  const required = names.filter((name) => schemas.every((each) => each.required?.includes(name)));
  const items = schemas.flatMap((each) => (each.items ? { schema: each.items } : []));
  const demands = alternatives.map(({ schema, isClosed }) => {
    const foreign = isClosed ? names.filter((name) => !lookup(schema.properties, name)) : [];
    const not = { anyOf: foreign.map((name) => ({ required: [name] })) };
    return foreign.length > 0 ? { allOf: [demandsOf(schema), { not }] } : demandsOf(schema);
  });
  return withoutUndefined({
    ...shared,
    properties: fields.length > 0 ? Object.fromEntries(fields) : undefined,
    required: required.length > 0 ? required : undefined,
    items: items.length > 0 ? unionOf(items, `${path}[]`) : undefined,
    [junctor]: demands,
  });
}

/** Rules, defaults and the like cannot stand under `anyOf`, so they hold for all or for none. */
function sharedKeywords(schemas: readonly Structural[], path: string): Structural {
  const [first = {}] = schemas;
  const keys = schemas.flatMap((each) => Object.keys(each)).filter((key) => !MERGED.includes(key));
  for (const key of keys.filter((each) => each !== PRESERVE_UNKNOWN)) {
    if (!schemas.every((each) => isEqual(each[key], first[key])))
      refuse(
        path,
        `is a union whose alternatives differ in ${key}`,
        'Set that on the union itself',
      );
  }
  const kept = ['type', 'description', ...keys];
  return withoutUndefined(
    Object.fromEntries(kept.map((key) => [key, schemas.find((each) => key in each)?.[key]])),
  );
}

function fieldOf(schemas: readonly Structural[], name: string, path: string): Structural {
  const declared = schemas.flatMap<Structural>(({ properties }) => lookup(properties, name) ?? []);
  if (declared.length < schemas.length && declared.some((each) => 'default' in each)) {
    refuse(
      path,
      'has a default in one alternative of a union, which the API server would set in all',
      'Make it optional, or move it into an object that only this alternative has',
    );
  }
  return unionOf(
    declared.map((schema) => ({ schema })),
    path,
  );
}

/** The checks of numbers and of strings have other names, so one schema holds both. */
function intOrString(integer: Structural, text: Structural, path: string): Structural {
  const shared = { type: undefined, format: undefined, [INT_OR_STRING]: true };
  if (integer.enum && text.enum)
    return withoutUndefined({
      ...integer,
      ...text,
      ...shared,
      enum: [...integer.enum, ...text.enum],
    });
  const unsayable = ['allOf', 'anyOf', 'oneOf', 'not', RULES].some(
    (key) => key in integer || key in text,
  );
  if (unsayable || integer.enum || (text.format && !text.pattern)) {
    refuse(
      path,
      'is a union of integer and string with checks that would apply to both',
      'Use bounds for the integer, and a pattern or an enum for the string',
    );
  }
  const words = text.enum?.map((word) => String(word).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const pattern = words ? `^(${words.join('|')})$` : text.pattern;
  return withoutUndefined({ ...integer, ...text, ...shared, enum: undefined, pattern });
}
