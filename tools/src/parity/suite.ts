import type { Client, Kind, KubeObject, Whole } from '@outtree/controller-framework';
import type {
  ClusterOptions,
  KubeletOptions,
  Kubelets,
  TestCluster,
} from '@outtree/controller-framework/testing';
import type { Inventory } from '../aws/index.js';
import type { TestCloud } from '../cloud.js';

/** One side's servers. */
export interface Stage {
  readonly cluster: TestCluster;
  readonly client: Client;
  readonly kubelets: Kubelets;
  /** Only in a suite for ccm, which must be serial: the whole account is compared. */
  readonly cloud: TestCloud | undefined;
}

/** What a scenario acts on. It runs once on each side, and cannot tell which. */
export interface World extends Stage {
  /** The scenario's own, with the same name on both sides. */
  readonly namespace: string;
  /** The object of this name, in the scenario's namespace if its kind has one. */
  get<T extends KubeObject>(kind: Kind<T>, name: string): Promise<Whole<T> | undefined>;
  list<T extends KubeObject>(kind: Kind<T>): Promise<Whole<T>[]>;
  /** Sends a merge patch to the object of this name. */
  patch(kind: Kind, name: string, patch: object, subresource?: string): Promise<void>;
  /** Real kubectl, in the scenario's namespace. */
  kubectl(...args: string[]): Promise<string>;
  /** Polls until the probe gives a truthy value. A timeout fails the scenario. */
  until<T>(what: string, probe: () => Promise<T> | T): Promise<NonNullable<Exclude<T, false>>>;
  /** Waits for an event in the scenario's namespace, on any object or the one of this name. */
  untilEvent(reason: string, name?: string): Promise<void>;
  /** Waits until this side shows the state that the other has at this point, and keeps it. */
  checkpoint(label: string): Promise<void>;
  /** Only in a serial suite. Stops the manager, and starts it again with these further flags. */
  restartManager(options?: {
    readonly flags?: readonly string[];
    readonly whileDown?: () => Promise<unknown>;
  }): Promise<void>;
}

export type Json = Record<string, unknown>;

export interface Scenario {
  readonly name: string;
  /** The kinds whose objects must agree, beside the reasons and types of their events. */
  readonly compare: readonly Kind[];
  /** Events that timing decides, or that docs/differences.md explains. */
  readonly ignoreEvents?: readonly string[] | 'all';
  /** Events that must be raised, but whose type docs/differences.md explains. */
  readonly ignoreEventTypes?: readonly string[];
  /** Whether a transition time has moved since the last checkpoint is not compared. */
  readonly ignoreMovedTimes?: boolean;
  /** Edits a normalised object in place, for the same two causes. Return false to leave it out. */
  readonly adjust?: (object: Json & KubeObject) => unknown;
  /** Like `adjust`, for the AWS account. */
  readonly adjustAws?: (inventory: Inventory) => void;
  /** It ends where the controllers keep trying, so a plan of its objects need not be empty. */
  readonly unsettled?: boolean;
  /** Its result rests on what the manager remembers, so the fault runner must not kill that. */
  readonly needsMemory?: boolean;
  /** The first release on which it can run, such as `1.33`. */
  readonly since?: string;
  /** Waits with `until` for what it expects. A checkpoint follows by itself. */
  run(world: World): Promise<void>;
}

/** Scenarios that share one pair of clusters. */
export interface Suite {
  readonly manager: 'kcm' | 'ccm';
  /** The value of `--controllers`. For kcm, what every pod needs is added. */
  readonly controllers: readonly string[];
  /** Further flags, for both managers. It may also set the cluster up, as it runs before them. */
  readonly flags?: (stage: Stage) => readonly string[] | Promise<readonly string[]>;
  readonly cluster?: ClusterOptions;
  /** The first release on which it can run. */
  readonly since?: string;
  readonly kubelets?: KubeletOptions;
  /** How many Nodes, named `node-1` and up, there are at the start. */
  readonly nodes?: number;
  /**
   * Scenarios run one after another, and compare all objects of a cluster-scoped kind. Otherwise
   * they run at once, and compare those that mention their namespace.
   */
  readonly serial?: boolean;
  /** Why a record could not stand in for upstream, which therefore runs every time. */
  readonly needsUpstream?: string;
  /** Whatever shapes its scenarios besides their source, such as the month. It keys the record. */
  readonly dependsOn?: string;
  readonly scenarios: readonly Scenario[];
}
