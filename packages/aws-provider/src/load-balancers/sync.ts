import {
  type Call,
  type CloudChange,
  type CloudWarning,
  RetryLaterError,
} from '@outtree/cloud-provider-api';
import type { Command } from '../clients/api.js';
import { hasCode } from '../clients/errors.js';
import type { Cloud } from '../cloud.js';
import type { FindZone } from '../instances/availability-zones.js';
import type { InstanceStore } from '../instances/instance-store.js';
import type { Account, Listing } from './account.js';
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
  /** When the last call ended. */
  touchedAt: number;
  /** When each resource was created, by name, until a list has shown it. */
  readonly unseen: Map<string, number>;
}

export function emptyHistory(): History {
  return { touchedAt: -Infinity, unseen: new Map() };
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
  /** Whether any step has been applied, or planned. */
  changed = false;

  readonly #lists = new Map<Listing<unknown>, Promise<readonly unknown[]>>();
  #since: number;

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

  /** Gives the same list each time, until `refresh`. */
  read<Item>(listing: Listing<Item>): Promise<readonly Item[]> {
    const list = this.#lists.get(listing) ?? listing(this.#since, this.signal);
    this.#lists.set(listing, list);
    return list as Promise<readonly Item[]>;
  }

  /** Lets the later steps of a plan see what an earlier one would have changed. */
  async pretend<Item>(listing: Listing<Item>, edit: (item: Item) => Item): Promise<void> {
    const items = await this.read(listing);
    this.#lists.set(listing, Promise.resolve(items.map(edit)));
  }

  /** From now on, `read` gives only lists that are newer than this moment. */
  refresh(): void {
    if (this.call.planning) return;
    this.#lists.clear();
    this.#since = this.cloud.clock.monotonic();
  }

  cannotApply(reason: string, message: string): void {
    this.unapplied.push({ reason, message });
  }

  /** Resolves to `undefined` when planning, or when the work was done already. */
  async apply<Output>(step: Step<Output>): Promise<Output | undefined> {
    const { api, command, doneIf = [], ...change } = step;
    this.changed = true;
    return this.call.change(change, async () => {
      for (let attempt = 0; ; attempt++) {
        try {
          return await this.cloud.clients[api].mutate(command, this.call);
        } catch (error) {
          if (hasCode(error, ...doneIf)) return undefined;
          const wait = VISIBILITY_WAITS_MS[attempt];
          if (!wait || this.history.unseen.size === 0 || !hasCode(error, ...NOT_VISIBLE))
            throw error;
          await this.cloud.clock.sleep(wait, this.signal);
        }
      }
    });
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
    const reply = await this.apply({ ...step, doneIf });
    if (this.call.planning) return undefined;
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
