// Turns OpenAPI schemas into the CEL types that Kubernetes gives them.
import { getOrCreate, lookup } from '@outtree/controller-framework';
import {
  BOOL,
  DYN,
  INT,
  listOf,
  mapOf,
  named,
  STRING,
  TIMESTAMP,
  type Type,
} from '../../../cel/types.js';

export interface Schema {
  readonly $ref?: string;
  readonly allOf?: readonly Schema[];
  readonly type?: string;
  readonly format?: string;
  readonly items?: Schema;
  readonly properties?: Schemas;
  readonly additionalProperties?: Schema | boolean;
  readonly 'x-kubernetes-int-or-string'?: boolean;
  readonly 'x-kubernetes-embedded-resource'?: boolean;
  readonly 'x-kubernetes-group-version-kind'?: readonly {
    readonly group: string;
    readonly version: string;
    readonly kind: string;
  }[];
}

export type Schemas = Readonly<Record<string, Schema>>;

/** A kind's schema, and those that it refers to. */
export interface KindSchema {
  readonly root: Schema;
  readonly components: Schemas;
}

const SCALARS = new Map([
  ['boolean', BOOL],
  ['integer', INT],
  ['number', named('double')],
  ['string', STRING],
]);
const STRING_FORMATS = new Map([
  ['byte', named('bytes')],
  ['duration', named('duration')],
  ['date', TIMESTAMP],
  ['date-time', TIMESTAMP],
]);
const RESERVED = new Set(
  `as break const continue else false for function if import in let loop namespace null package
   return true var void while`.split(/\s+/),
);
const ESCAPES: Readonly<Record<string, string>> = {
  __: '__underscores__',
  '.': '__dot__',
  '-': '__dash__',
  '/': '__slash__',
};
const TEXT: Schema = { type: 'string' };

/** Each object's type is named by its path, so two fields with one schema differ in type. */
export function typeOfKind(name: string, { root, components }: KindSchema): Type {
  const follow = (schema: Schema): Schema => {
    const reference = schema.$ref ?? schema.allOf?.find(({ $ref }) => $ref)?.$ref;
    return reference ? (lookup(components, reference.split('/').at(-1) ?? '') ?? {}) : schema;
  };

  // A value without a type, such as a Quantity, is hidden, and so is a list or a map of them.
  function typeOf(given: Schema, path: string, isRoot = false): Type | undefined {
    const schema = follow(given);
    const { type = '', format = '', items, additionalProperties: values } = schema;
    if (schema['x-kubernetes-int-or-string'] || format === 'int-or-string') return DYN;
    if (type === 'array') {
      const item = items && typeOf(items, `${path}.@idx`);
      return item && listOf(item);
    }
    if (type !== 'object')
      return (type === 'string' ? STRING_FORMATS.get(format) : undefined) ?? SCALARS.get(type);
    if (typeof values === 'object') {
      const value = typeOf(values, `${path}.@elem`);
      return value && mapOf(STRING, value);
    }
    const isResource = isRoot || schema['x-kubernetes-embedded-resource'];
    return objectType(isResource ? withIdentity(schema) : (schema.properties ?? {}), path);
  }

  function withIdentity({ properties = {} }: Schema): Schemas {
    const { name, generateName } = follow(properties.metadata ?? {}).properties ?? {};
    if (properties.apiVersion && properties.kind && name && generateName) return properties;
    const metadata = { type: 'object', properties: { name: TEXT, generateName: TEXT } };
    return { ...properties, apiVersion: TEXT, kind: TEXT, metadata };
  }

  // Fields are typed on first use, because schemas are large and some refer to themselves.
  function objectType(properties: Schemas, path: string): Type {
    const schemas = new Map(Object.entries(properties).map(([key, each]) => [escape(key), each]));
    const types = new Map<string, Type | undefined>();
    const field = (written: string): Type | undefined => {
      const key = RESERVED.has(written) ? escape(written) : written;
      const schema = schemas.get(key);
      return schema && getOrCreate(types, key, () => typeOf(schema, `${path}.${key}`));
    };
    return { name: path, params: [], field };
  }

  return typeOf(root, name, true) ?? DYN;
}

function escape(property: string): string {
  if (RESERVED.has(property)) return `__${property}__`;
  return property.replace(/__|[./-]/g, (part) => ESCAPES[part] ?? part);
}
