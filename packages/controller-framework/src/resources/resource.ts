import { defineKind, type Kind, type WrittenAs } from '../kinds/kind.js';
import type { Named } from '../kinds/named.js';
import type { Condition } from '../kinds/parts.js';
import type { KubeObject, NamespacedObject } from '../values/object.js';
import { crdOf, type CrdManifest, storageVersionOf } from './crd.js';
import type { ResourceDefinition, Versions } from './definition.js';
import { mapValues } from './schema/node.js';
import type { TypeOf } from './schema/standard.js';
import { type FieldProblem, problemsOf } from './validation.js';

/** A custom resource. It is the `Kind` of its storage version, whose objects are `T`. */
export interface Resource<
  T extends KubeObject = KubeObject,
  Kinds = Readonly<Record<string, Kind>>,
> extends Kind<T> {
  /** The `Kind` of each version, by its name. */
  readonly versions: Kinds;
  /** The manifest that installs it. It says nothing of conversion. */
  readonly crd: CrdManifest;
  /**
   * Runs the schema library, refinements included, on the spec and status of an object of any of
   * the versions. It runs no CEL rule and changes nothing. An empty list means that it is valid.
   */
  readonly validate: (object: object) => Promise<FieldProblem[]>;
}

type Frozen<T> = T extends string | number | boolean
  ? T
  : T extends object
    ? { readonly [K in keyof T]: Frozen<T[K]> }
    : T;

type Part<Version, Name extends string, Side extends 'input' | 'output'> =
  Version extends Readonly<Record<Name, infer S>> ? Frozen<NonNullable<TypeOf<S, Side>>> : unknown;

type ObjectIn<Name extends string, Version, Scope, Side extends 'input' | 'output'> = Named<Name> &
  (Scope extends 'Cluster' ? KubeObject : NamespacedObject) &
  (Version extends { readonly spec: unknown }
    ? { readonly spec: Part<Version, 'spec', Side> }
    : unknown) & {
    readonly status?: Partial<Part<Version, 'status', Side>> & {
      readonly observedGeneration?: number;
      readonly conditions?: readonly Condition[];
    };
  };

type Marked<V> = { [K in keyof V]: V[K] extends { readonly storage: true } ? K : never }[keyof V];
type Stored<V> = V[[Marked<V>] extends [never] ? keyof V : Marked<V>];

/**
 * Declares a custom resource by one schema, which gives its type, its CRD and its validation. It
 * throws, with the path and a remedy, for what a CRD cannot express. Refinements are not in the
 * CRD, and only `validate` runs them. Objects are read as they are stored, so with the defaults,
 * but without any other change that the library would make in parsing.
 */
export function defineResource<
  const Name extends string,
  const V extends Versions,
  Scope extends 'Namespaced' | 'Cluster' = 'Namespaced',
>(
  definition: ResourceDefinition<Name, V, Scope>,
): Resource<
  ObjectIn<Name, Stored<V>, Scope, 'output'>,
  {
    readonly [K in keyof V]: Kind<ObjectIn<Name, V[K], Scope, 'output'>> &
      WrittenAs<ObjectIn<Name, V[K], Scope, 'input'>>;
  }
> &
  WrittenAs<ObjectIn<Name, Stored<V>, Scope, 'input'>>;
export function defineResource(definition: ResourceDefinition): Resource {
  const crd = crdOf(definition);
  const { group, names, scope } = crd.spec;
  const kindIn = (version: string): Kind =>
    defineKind({
      apiVersion: `${group}/${version}`,
      kind: names.kind,
      plural: names.plural,
      namespaced: scope === 'Namespaced',
    });
  return {
    ...kindIn(storageVersionOf(definition)),
    versions: mapValues(definition.versions, (_, name) => kindIn(name)),
    crd,
    validate: (object) => problemsOf(definition, object),
  };
}
