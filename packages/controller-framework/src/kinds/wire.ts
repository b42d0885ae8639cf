import type { KubeObject, NamespacedObject } from '../values/object.js';

/** Fields where people write the largest int64 to mean "never". Such a value is read as a bigint. */
type Int64Field =
  `${'activeDeadline' | 'startingDeadline' | 'toleration' | 'terminationGracePeriod'}Seconds`;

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
          readonly [K in keyof T as K extends `_${infer Name}` ? Name : K]: K extends Int64Field
            ? T[K] | bigint
            : Wire<T[K]>;
        }
      : T;

// The API server writes the spec and status of a built-in object even when they are empty.
type Body<T> = Omit<T, keyof KubeObject | 'spec' | 'status'> &
  Required<Pick<T, Extract<keyof T, 'spec' | 'status'>>>;

export type ClusterScoped<T> = KubeObject & Body<Wire<T>>;
export type Namespaced<T> = NamespacedObject & Body<Wire<T>>;
