import type { KubeObject, ObjectMeta } from '../values/object.js';

/** A type of API object: where it is served and, for the compiler, what it looks like. */
export interface Kind<T extends KubeObject = KubeObject> {
  readonly apiVersion: string;
  /**
   * Every version that its reader can use, the best first. A cache takes the first that is served,
   * and the program's clients then use that one too.
   */
  readonly apiVersions?: readonly string[];
  readonly group: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
  /** Never set: it carries the type. */
  readonly shape?: T;
}

/** The type of a kind's objects, as in `ObjectOf<typeof Website>`. */
export type ObjectOf<K extends Kind> = NonNullable<K['shape']>;

/** Marks a kind whose objects are written as `W`, which may lack the fields that have defaults. */
export interface WrittenAs<W> {
  /** Never set: it carries the type. */
  readonly writtenShape?: W;
}

/**
 * Names a built-in or custom resource. Without a type argument it is untyped. Nothing checks the
 * type, or the names, against the cluster.
 */
export function defineKind<T extends KubeObject = KubeObject & Readonly<Record<string, unknown>>>(
  definition: Pick<Kind, 'apiVersion' | 'apiVersions' | 'kind' | 'plural' | 'namespaced'>,
): Kind<T> {
  return { ...definition, group: groupOf(definition.apiVersion) };
}

/** `apps` for `apps/v1`, and the empty string for the core group's `v1`. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));
}

/** The regular English plural of a word in lower case. */
export function pluralOf(word: string): string {
  if (/[^aeiou]y$/.test(word)) return `${word.slice(0, -1)}ies`;
  return /([sxz]|[cs]h)$/.test(word) ? `${word}es` : `${word}s`;
}

/** `pods` or `deployments.apps`: the same for every version of a resource. */
export function resourceName({ group, plural }: Kind): string {
  return group ? `${plural}.${group}` : plural;
}

declare const whole: unique symbol;

/**
 * An object with all its fields, as read from the API server. Only such an object, or a copy made
 * by spreading it, can be sent as an update, so a projection cannot erase what it left out.
 */
export type Whole<T> = T & { readonly [whole]: true };

/** What a cache keeps of a `T`: its type and metadata, and the fields that `P` picks. */
export type Projection<T extends KubeObject, P> = Pick<T, keyof KubeObject> &
  Omit<P, typeof whole | keyof KubeObject>;

/** An object to create. The client adds its `apiVersion` and `kind`. */
export type Draft<T> = Omit<T, keyof KubeObject | 'spec' | 'status'> &
  Partial<Pick<T, Extract<keyof T, 'spec' | 'status'>>> & {
    readonly metadata: Partial<ObjectMeta>;
  };

/** Any part of a `T`, at any depth, as a server-side apply may send. */
export type Partly<T> = T extends readonly (infer Item)[]
  ? readonly Partly<Item>[]
  : T extends object
    ? { readonly [K in keyof T]?: Partly<T[K]> }
    : T;
