import type { Cache } from '../cache/cache.js';
import type { FlagSet, ValuesOf } from '../flags/flag.js';
import type { Loop } from '../runtime/loop.js';
import type { Instruments } from '../support/instruments.js';
import type { Explainer } from './explainer.js';
import type { FeatureGates } from './gates.js';
import type { ReleaseTable } from './release-table.js';
import type { Right } from './right.js';

/** What `setup` gets. It has no client: a standby is set up too, and only a reconcile may write. */
export interface Setup<F extends FlagSet = FlagSet> extends Instruments {
  readonly name: string;
  readonly cache: Cache;
  readonly flags: ValuesOf<F>;
  readonly gates: FeatureGates;
  /** The PEM certificates with which this program verifies the API server. */
  readonly apiServerCa: string | undefined;
  /** Calls `create` once for the whole program, so that controllers can share what it makes. */
  readonly once: <T>(create: () => T) => T;
  /** Makes `/readyz` fail, under this name, while `problem` returns a cause. The log shows that. */
  readonly addReadinessCheck: (name: string, problem: () => string | undefined) => void;
}

export interface Skipped {
  readonly skipped: string;
}

/** Returned from `setup`: the controller does not run, and the log says why. */
export function skip(reason: string): Skipped {
  return { skipped: reason };
}

/** What `setup` returns: one loop, several, or `skip(reason)`. */
export type SetupResult = Loop | readonly Loop[] | Skipped;

export interface ControllerName {
  readonly name: string;
  /** Other names for it in `--controllers`. */
  readonly aliases?: readonly string[];
  /** One sentence for the help and the reference. */
  readonly summary?: string;
}

export interface Descriptor<F extends FlagSet, Shared> extends ControllerName {
  /** Its identity in kube-system under `--use-service-account-credentials`. Else the program's. */
  readonly serviceAccount?: string;
  /** What it asks of the API server besides what its stores and loops do, for `manifests` and `examine`. */
  readonly rights?: readonly Right[];
  /** The source of its events. It is `name` unless given. */
  readonly eventSource?: string;
  /** It runs only if all these feature gates are on. */
  readonly gates?: readonly string[];
  /** For one of Kubernetes' own. Any program that has it then follows the cluster's release. */
  readonly releases?: ReleaseTable;
  /** `--controllers=*` leaves it out. */
  readonly disabledByDefault?: boolean;
  /** Multiplies `--kube-api-qps` and `--kube-api-burst` for this controller's client. */
  readonly rateFactor?: { readonly qps: number; readonly burst: number };
  readonly flags?: F;
  /** The reasons for which it removes things, each with a sentence, for `--removal-limits`. */
  readonly removals?: Readonly<Record<string, string>>;
  /** The finalizers that it removes, beside those given to `finalizer`, for `explain`. `domain/` stands for all of that domain. */
  readonly finalizers?: readonly string[];
  /** What `explain` asks about objects, beside the reconciles, while this controller is selected. */
  readonly explainers?: readonly Explainer<Shared>[];
  readonly cloudOnly?: false;
  /**
   * Asks for stores and describes the loops. It runs before any request is sent, so it is also
   * where flags are checked: throw a `UsageError`. `shared` is what the program's `prepare` made.
   */
  setup(setup: Setup<F>, shared: Shared): SetupResult | Promise<SetupResult>;
}

/** A controller that this program only names, because a cloud controller manager runs it. */
export interface CloudOnlyDescriptor extends ControllerName {
  readonly cloudOnly: true;
  readonly flags?: FlagSet;
}

/** What `defineController` returns. It holds no state, so several programs can list it. */
export type Controller<Shared = unknown> = Descriptor<FlagSet, Shared> | CloudOnlyDescriptor;

/** Declares a controller. Help, `--controllers` and its flags all follow from this. */
export function defineController<F extends FlagSet, Shared = unknown>(
  descriptor: Descriptor<F, Shared> | CloudOnlyDescriptor,
): Controller<Shared> {
  return descriptor;
}
