import type { ValidationRule } from '../kinds/parts.js';
import type { Schema } from './schema/standard.js';

/** A column of `kubectl get`. */
export interface Column {
  /** Such as `.spec.image`. */
  readonly jsonPath: string;
  /** By default, the type of the field in the schema. */
  readonly type?: 'string' | 'integer' | 'number' | 'boolean' | 'date';
  readonly description?: string;
  readonly format?: string;
  /** A column above zero is shown only by `-o wide`. */
  readonly priority?: number;
}

/** One version of a custom resource. */
export interface VersionDefinition {
  /** An object. It may be left out of a manifest if nothing in it is required and it has no rule. */
  readonly spec?: Schema;
  /**
   * An object, which gains `observedGeneration` and `conditions`. Each of its own fields becomes
   * optional, because the status is also written after a reconcile that failed early.
   */
  readonly status?: Schema;
  /** CEL rules over the whole object. A field's own go in its `x-kubernetes-validations`. */
  readonly rules?: readonly ValidationRule[];
  /** Columns or their paths, by heading. `Ready` and `Age` follow, unless they are given or `false`. */
  readonly columns?: Readonly<Record<string, string | Column | false>>;
  /** Serves the scale subresource, by default from `.spec.replicas` and `.status.replicas`. */
  readonly scale?:
    | boolean
    | {
        readonly specReplicasPath?: string;
        readonly statusReplicasPath?: string;
        /** A string in the status. A HorizontalPodAutoscaler needs it. */
        readonly labelSelectorPath?: string;
      };
  /** The paths that a field selector may name, such as `.spec.tier`. */
  readonly selectableFields?: readonly string[];
  /** Objects are stored in this version. Of several versions, exactly one must say so. */
  readonly storage?: boolean;
  /** It is true unless given. */
  readonly served?: boolean;
  /** Clients that use the version are warned, with this text if it is one. */
  readonly deprecated?: boolean | string;
}

export type Versions = Readonly<Record<string, VersionDefinition>>;

/** What `defineResource` takes. */
export interface ResourceDefinition<
  Name extends string = string,
  V extends Versions = Versions,
  Scope extends string = 'Namespaced' | 'Cluster',
> {
  /** A domain of yours, such as `example.com`. */
  readonly group: string;
  /** In UpperCamelCase. */
  readonly kind: Name;
  /** By name, such as `v1` or `v1beta1`. */
  readonly versions: V;
  /** It is `Namespaced` unless given. */
  readonly scope?: Scope;
  /** By default, the regular English plural of the kind, in lower case. */
  readonly plural?: string;
  readonly singular?: string;
  readonly shortNames?: readonly string[];
  readonly categories?: readonly string[];
  /** What `kubectl explain` says of the kind. */
  readonly description?: string;
}
