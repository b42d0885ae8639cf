/** Two types are the same if their names and parameters are. */
export interface Type {
  readonly name: string;
  readonly params: readonly Type[];
  /** Only an object has it. It gives `undefined` for a field that is not declared. */
  readonly field?: (name: string) => Type | undefined;
  /** It stands for a type yet to be inferred, and is told from others by identity. */
  readonly unknown?: true;
}

export function named(name: string, ...params: Type[]): Type {
  return { name, params };
}

export const BOOL = named('bool');
export const INT = named('int');
export const STRING = named('string');
export const TIMESTAMP = named('timestamp');
export const DYN = named('dyn');
/** The type of what was already reported. Like `dyn` it fits anywhere, so no error is repeated. */
export const FAILED = named('!error!');

export const listOf = (item: Type): Type => named('list', item);
export const mapOf = (key: Type, value: Type): Type => named('map', key, value);
export const optionalOf = (value: Type): Type => named('optional_type', value);
export const unknownType = (): Type => ({ name: 'dyn', params: [], unknown: true });

export function objectOf(name: string, fields: Iterable<readonly [string, Type]>): Type {
  const byName = new Map(fields);
  return { name, params: [], field: (field) => byName.get(field) };
}

export function fitsAnywhere({ name }: Type): boolean {
  return name === DYN.name || name === FAILED.name;
}

/** What an optional holds, or `undefined` for any other type. */
export function heldBy({ name, params }: Type): Type | undefined {
  return name === 'optional_type' ? params[0] : undefined;
}

export function formatType({ name, params }: Type): string {
  return params.length > 0 ? `${name}(${params.map(formatType).join(', ')})` : name;
}
