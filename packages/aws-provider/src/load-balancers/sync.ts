import {
  type Call,
  ChangeHeldError,
  type CloudChange,
  type CloudWarning,
  RetryLaterError,
} from '@outtree/cloud-provider-api';
import type { Command, Outcome } from '../clients/api.js';
import { hasCode } from '../clients/errors.js';
import type { Cloud } from '../cloud.js';
import type { FindZone } from '../instances/availability-zones.js';
import type { InstanceStore } from '../instances/instance-store.js';
import type { Account, Listing } from './account.js';
import type { Aspect, Intent } from './doubts.js';
import type { Model } from './model/model.js';

export interface Resources {
  readonly cloud: Cloud;
  readonly account: Account;
  readonly store: InstanceStore;
  readonly findZone: FindZone;
}

/** One mutating request, as data. */
export interface Step<Output = unknown> extends CloudChange {
  readonly api: 'ec2' | 'elb' | 'elbv2';
  readonly command: Command<Output>;
  /** Error codes that mean that the work is done already. */
  readonly doneIf?: readonly string[];
}

/** What this process knows of one Service from earlier calls. All of it may be lost at any time. */
export interface History {
  /** What the last successful `ensure` was asked for. */
  model?: Model;
  /** What the last call was asked for, and what has been edited since `model`. */
  latest?: Model;
  readonly edited: Set<Aspect>;
  /** The doubts in the Service's status. */
  held: string;
  /** When each security group was last taken off the load balancer. */
  readonly detachedAt: Map<string, number>;
  /** When the last call ended. */
  touchedAt: number;
  /** When each resource was created, by name, until a list has shown it. */
  readonly unseen: Map<string, number>;
}

export function emptyHistory(): History {
  return {
    edited: new Set(),
    held: '',
    detachedAt: new Map(),
    touchedAt: -Infinity,
    unseen: new Map(),
  };
}

/** What AWS answers while a new resource is not yet visible everywhere. */
const NOT_VISIBLE = [
  'InvalidGroup.NotFound',
  'InvalidSecurityGroup',
  'LoadBalancerNotFound',
  'TargetGroupNotFound',
];
const VISIBILITY_WAITS_MS = [250, 500, 1000, 2000, 4000];

/** One call for one Service: it reads through the shared lists, and applies steps. */
export class Sync implements Resources {
  readonly cloud: Cloud;
  readonly account: Account;
  readonly store: InstanceStore;
  readonly findZone: FindZone;
  readonly unapplied: CloudWarning[] = [];
  /** Whether any step has been applied, or listed. */
  changed = false;
  /** Whether the host has only listed a step, so that AWS will not show its effect. */
  isHypothetical = false;

  readonly #lists = new Map<Listing<unknown>, Promise<readonly unknown[]>>();
  #since: number;
  #doubt: string | undefined;

  constructor(
    resources: Resources,
    readonly call: Call,
    readonly history: History = emptyHistory(),
    since = resources.cloud.clock.monotonic(),
  ) {
    this.cloud = resources.cloud;
    this.account = resources.account;
    this.store = resources.store;
    this.findZone = resources.findZone;
    this.#since = since;
  }

  get signal(): AbortSignal {
    return this.call.signal;
  }

  get intent(): Intent {
    const { edited, held, model } = this.history;
    return { edited, held, isFirst: !model };
  }

  /** Gives the same list each time, until `refresh`. */
  read<Item>(listing: Listing<Item>): Promise<readonly Item[]> {
    const list = this.#lists.get(listing) ?? listing(this.#since, this.signal);
    this.#lists.set(listing, list);
    return list as Promise<readonly Item[]>;
  }

  /** Lets the later steps of a plan see what an earlier one would have changed. */
  async pretend<Item>(listing: Listing<Item>, edit: (item: Item) => Item): Promise<void> {
    if (!this.isHypothetical) return;
    const items = await this.read(listing);
    this.#lists.set(listing, Promise.resolve(items.map(edit)));
  }

  /** From now on, `read` gives only lists that are newer than this moment. */
  refresh(): void {
    if (this.isHypothetical) return;
    this.#lists.clear();
    this.#since = this.cloud.clock.monotonic();
  }

  cannotApply(reason: string, message: string): void {
    this.unapplied.push({ reason, message });
  }

  async apply<Output>(step: Step<Output>): Promise<Outcome<Output>> {
    const { api, command, doneIf, ...described } = step;
    const doubt = (step.removes ?? step.action === 'delete') ? this.#doubt : undefined;
    const change = doubt ? { ...described, doubt } : described;
    for (let attempt = 0; ; attempt++) {
      try {
        const outcome = await this.cloud.clients[api].change(this.call, change, command, doneIf);
        this.changed = true;
        this.isHypothetical ||= !outcome.performed;
        return outcome;
      } catch (error) {
        const wait = VISIBILITY_WAITS_MS[attempt];
        if (!wait || this.history.unseen.size === 0 || !hasCode(error, ...NOT_VISIBLE)) throw error;
        await this.cloud.clock.sleep(wait, this.signal);
      }
    }
  }

  /** The removals of `work` carry the doubt, if there is one. False if it ended at one that is held. */
  async unlessHeld(doubt: string | undefined, work: () => Promise<unknown>): Promise<boolean> {
    this.#doubt = doubt;
    try {
      await work();
      return true;
    } catch (error) {
      if (doubt && error instanceof ChangeHeldError) return false;
      throw error;
    } finally {
      this.#doubt = undefined;
    }
  }

  async applyAll(steps: readonly Step[]): Promise<void> {
    for (const step of steps) await this.apply(step);
  }

  /** For a resource that lists will show under the step's name. */
  async create<Output>(step: Step<Output>): Promise<Output | undefined> {
    const doneIf = [
      'DuplicateLoadBalancerName',
      'DuplicateTargetGroupName',
      'InvalidGroup.Duplicate',
    ];
    const { performed, reply } = await this.apply({ ...step, doneIf });
    if (!performed) return undefined;
    this.history.unseen.set(step.name, this.cloud.clock.monotonic());
    if (reply) return reply;
    throw new RetryLaterError(
      `${step.resource} ${step.name} exists, but AWS has not listed it yet`,
      1000,
    );
  }

  sawInList(...names: (string | undefined)[]): void {
    for (const name of names) this.history.unseen.delete(name ?? '');
  }

  /** Repeats a deletion briefly while AWS says that the resource is in use. False if it stays so. */
  async deleteOnceFree(step: Step, inUse: string): Promise<boolean> {
    for (let attempt = 1; ; attempt++) {
      try {
        await this.apply(step);
        return true;
      } catch (error) {
        if (!hasCode(error, inUse)) throw error;
        if (attempt === 3) return false;
        await this.cloud.clock.sleep(500 * attempt, this.signal);
      }
    }
  }
}
