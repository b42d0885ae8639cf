/** A JSON Schema, as a library or a person writes it. */
export type JsonSchema = Readonly<Record<string, unknown>>;

/** A schema in the form that a CRD takes, in which every field has one type. */
export interface Structural extends JsonSchema {
  readonly type?: string;
  readonly properties?: Readonly<Record<string, Structural>>;
  readonly additionalProperties?: Structural;
  readonly items?: Structural;
  readonly required?: readonly string[];
  readonly enum?: readonly unknown[];
}

export const INT_OR_STRING = 'x-kubernetes-int-or-string';
export const PRESERVE_UNKNOWN = 'x-kubernetes-preserve-unknown-fields';
export const RULES = 'x-kubernetes-validations';

export function refuse(path: string, problem: string, remedy: string): never {
  throw new TypeError(`${path} ${problem}. ${remedy}.`);
}

export function mapValues<A, B>(
  record: Readonly<Record<string, A>>,
  map: (value: A, key: string) => B,
): Record<string, B> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}

export function withoutUndefined<T extends object>(object: T): T {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as T;
}
