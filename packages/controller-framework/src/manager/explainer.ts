import type { Reader } from '../client/reader.js';
import type { Change } from '../client/writes.js';
import type { FlagSet, ValuesOf } from '../flags/flag.js';
import type { Kind } from '../kinds/kind.js';
import type { Wait } from '../runtime/waits.js';
import type { Instruments } from '../support/instruments.js';
import type { KubeObject } from '../values/object.js';

/** What an object waits for, or a fact about it as a sentence without its full stop. */
export type Finding = Wait | string;

/** What an explainer gets beside its object. */
export interface Inquiry<Shared = unknown> extends Instruments {
  /** Live reads. Within one command, each `get` and `list` is sent only once. */
  readonly reader: Reader;
  readonly signal: AbortSignal;
  /** What the program's `prepare` made. */
  readonly shared: Shared;
  /** The values of any of the program's or its controllers' flags. */
  readonly flagsOf: <Other extends FlagSet>(flags: Other) => ValuesOf<Other>;
  /** True for the object on the command line, and false along its chain and in a list. */
  readonly isAsked: boolean;
  /** What the reconciles would do about it. One has an `estimate` unless the server accepted it. */
  readonly changes: readonly (Change & { readonly estimate?: string })[];
  /** What the reconciles and earlier explainers have said that it waits for. */
  readonly waits: readonly Wait[];
}

/** Reads what no reconcile decides on, such as why a pod does not start. It cannot write. */
export interface Explainer<Shared = unknown, T extends KubeObject = KubeObject> {
  readonly kind: Kind<T>;
  /** It runs for every object of the kind in a list of what is stuck, so keep a healthy one cheap. */
  explain(object: T, inquiry: Inquiry<Shared>): readonly Finding[] | Promise<readonly Finding[]>;
}

/** Declares an explainer, for the `explainers` of a program or a controller. */
export function defineExplainer<T extends KubeObject, Shared = unknown>(
  kind: Kind<T>,
  explain: Explainer<Shared, T>['explain'],
): Explainer<Shared> {
  return { kind, explain };
}
