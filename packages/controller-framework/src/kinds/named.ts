// Lets the compiler refuse an object that is given with another kind's `Kind`.
import type { KubeObject } from '../values/object.js';

// The key is no symbol, which a user's declaration files could not name.
// Any two of these are assignable to each other, and only `Target` tells them apart.
type Label<Name extends string> = { readonly [K in Name]?: K } & { readonly ''?: never };

/** Gives an object's type the name of its kind, so that a client refuses it with another `Kind`. */
export interface Named<Name extends string> {
  readonly kind: string & { readonly '~name'?: Label<Name> };
}

/** Infers from a `Kind` the name that its type has, for a `Target`. Any `Kind` fits it. */
export interface KindNamed<Name extends string> {
  readonly shape?: Named<Name>;
}

/** An object of the kind with this name, or one whose type does not say. Its metadata is enough. */
export type Target<Name extends string> = KubeObject & {
  // Optional, since only such a member is checked against all the parts of an intersection.
  readonly kind?: string & { readonly '~name'?: Readonly<Record<string, Name | undefined>> };
};
