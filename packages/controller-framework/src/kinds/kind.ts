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

declare const nameOfKind: unique symbol;

// Any two of these are assignable to each other, and only `Target` tells them apart.
type Label<Name extends string> = { readonly [K in Name]?: K } & { readonly ''?: never };

/** Gives an object's type the name of its kind, so that a client refuses it with another `Kind`. */
export interface Named<Name extends string> {
  readonly kind: string & { readonly [nameOfKind]?: Label<Name> };
}

/** A kind whose type is `Named`, if it is. */
export interface KindNamed<Name extends string> {
  readonly shape?: Named<Name>;
}

/** An object of the kind with this name, or one whose type does not say. Its metadata is enough. */
export interface Target<Name extends string> extends KubeObject {
  readonly kind: string & { readonly [nameOfKind]?: Readonly<Record<string, Name | undefined>> };
}

/** Names a built-in or custom resource. Without a type argument it is untyped. */
export function defineKind<T extends KubeObject = KubeObject & Readonly<Record<string, unknown>>>(
  definition: Pick<Kind, 'apiVersion' | 'apiVersions' | 'kind' | 'plural' | 'namespaced'>,
): Kind<T> {
  return { ...definition, group: groupOf(definition.apiVersion) };
}

export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));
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

/** An object to create or apply. */
export type Draft<T> = Omit<T, keyof KubeObject | 'spec' | 'status'> &
  Partial<Pick<T, Extract<keyof T, 'spec' | 'status'>>> & {
    readonly metadata: Partial<ObjectMeta>;
  };
