import type { KubeObject, NamespacedObject } from '../values/object.js';

/** Fields where people write the largest int64 to mean "never". Such a value is read as a bigint. */
type Int64Field =
  `${'activeDeadline' | 'startingDeadline' | 'toleration' | 'terminationGracePeriod'}Seconds`;

type Hyphenated<Name> = Name extends `${infer Head}_${infer Rest}`
  ? `${Head}-${Hyphenated<Rest>}`
  : Name;

/** The library renames reserved words, and the keys of a JSON Schema that are not identifiers. */
type WireKey<T, K> = K extends `_${infer Name}`
  ? Name
  : K extends `x_kubernetes_${string}`
    ? Hyphenated<K>
    : K extends 'ref' | 'schema'
      ? 'x_kubernetes_list_type' extends keyof T
        ? `$${K}`
        : K
      : K;

/**
 * A type from `@kubernetes/client-node` as it is in JSON: times are strings and no field is
 * renamed. It is read-only because cached objects are shared.
 */
export type Wire<T> = T extends Date
  ? string
  : T extends readonly (infer Item)[]
    ? readonly Wire<Item>[]
    : T extends object
      ? {
          readonly [K in keyof T as WireKey<T, K>]: K extends Int64Field
            ? T[K] | bigint
            : Wire<T[K]>;
        }
      : T;

// The API server writes the spec and status of a built-in object even when they are empty.
type Body<T> = Omit<T, keyof KubeObject | 'spec' | 'status'> &
  Required<Pick<T, Extract<keyof T, 'spec' | 'status'>>>;

/** A stored object of a type from `@kubernetes/client-node`, whose kind has no namespaces. */
export type ClusterScoped<T> = KubeObject & Body<Wire<T>>;
/** A stored object of a type from `@kubernetes/client-node`, in a namespace. */
export type Namespaced<T> = NamespacedObject & Body<Wire<T>>;
