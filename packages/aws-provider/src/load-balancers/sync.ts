import {
  type Call,
  ChangeHeldError,
  type CloudChange,
  CloudError,
  type CloudWarning,
  RetryLaterError,
} from '@outtree/cloud-provider-api';
import type { Command, Outcome } from '../clients/api.js';
import { AwsError, hasCode, isDenied, isOutOfRoom, isRefusal } from '../clients/errors.js';
import { DENIED } from '../clients/optional-actions.js';
import type { Cloud } from '../cloud.js';
import type { FindZone } from '../instances/availability-zones.js';
import type { InstanceStore } from '../instances/instance-store.js';
import type { Account } from './account.js';
import { dormantWarning, type LateSetting } from './dormant.js';
import type { Intent } from './doubts.js';
import { History } from './history.js';
import type { Listing } from './listing.js';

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

/** What AWS answers while a new resource is not yet visible everywhere. */
const NOT_VISIBLE = [
  'InvalidGroup.NotFound',
  'InvalidSecurityGroup',
  'LoadBalancerNotFound',
  'TargetGroupNotFound',
];
const VISIBILITY_WAITS_MS = [250, 500, 1000, 2000, 4000];

/** One call for one Service: it reads through the shared lists, applies steps, and notes what failed. */
export class Sync implements Resources {
  readonly cloud: Cloud;
  readonly account: Account;
  readonly store: InstanceStore;
  readonly findZone: FindZone;
  readonly unapplied: CloudWarning[] = [];
  /** Of the parts that failed, while the others went on. */
  readonly failures: Error[] = [];
  /** The deletion of each load balancer and target group that this sync has made. */
  readonly undo: Step[] = [];
  /** Set by a part that waits for AWS. */
  recheckAfterMs?: number;
  /** Whether any step has been applied, or listed. */
  changed = false;
  /** Whether the host has only listed a step, so that AWS will not show its effect. */
  isHypothetical = false;
  /** A rehearsal runs beside the load balancer that serves, so it takes no rule away. */
  isRehearsal = false;

  readonly #lists = new Map<Listing<unknown>, Promise<readonly unknown[]>>();
  #since: number;
  #doubt: string | undefined;

  constructor(
    resources: Resources,
    readonly call: Call,
    readonly history = new History(),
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

  get now(): number {
    return this.cloud.clock.monotonic();
  }

  get intent(): Intent {
    const { edited, held, hasConverged } = this.history;
    return { edited, held, isFirst: !hasConverged };
  }

  /** Gives the same list each time, until `refresh`. */
  read<Item>(listing: Listing<Item>): Promise<readonly Item[]> {
    const list = this.#lists.get(listing) ?? listing(this.#since, this.signal);
    this.#lists.set(listing, list);
    return list as Promise<readonly Item[]>;
  }

  /** Lets the later steps see what an earlier one has changed, or would have. */
  async amend<Item>(listing: Listing<Item>, edit: (item: Item) => Item): Promise<void> {
    const items = await this.read(listing);
    this.#lists.set(listing, Promise.resolve(items.map(edit)));
  }

  /** From now on, `read` gives only lists that are newer than this moment. */
  refresh(): void {
    if (this.isHypothetical) return;
    this.#lists.clear();
    this.#since = this.now;
  }

  cannotApply(reason: string, message: string): void {
    this.unapplied.push({ reason, message });
  }

  isDormant(setting: LateSetting): boolean {
    return this.history.dormant.has(setting) && !this.cloud.config.applyIgnoredSettings;
  }

  /** Whether a load balancer that exists must keep what it has, which is then reported. */
  holdsBack(setting: LateSetting, differs: boolean): boolean {
    if (!differs) this.history.dormant.wake([setting]);
    if (!this.isDormant(setting)) return false;
    this.unapplied.push(dormantWarning(setting));
    return true;
  }

  /** Runs one part of the work, which fails alone. It then gives `undefined`. */
  async part<T>(work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      this.signal.throwIfAborted();
      const isOfThePart = error instanceof AwsError || error instanceof CloudError;
      if (!isOfThePart || error instanceof ChangeHeldError) throw error;
      this.failures.push(error);
      return undefined;
    }
  }

  /** Runs a part, and says whether all of it was done. */
  async succeeds(work: () => Promise<unknown>): Promise<boolean> {
    const { length } = this.failures;
    await this.part(work);
    return this.failures.length === length;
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
        if (outcome.performed) this.history.wroteAt = this.now;
        return outcome;
      } catch (error) {
        // Under tag conditions a resource that is gone has no tags, so deleting it again is denied.
        if (isDenied(error) && step.action === 'delete' && (await this.#isGone(step)))
          return { performed: true };
        const wait = VISIBILITY_WAITS_MS[attempt];
        if (!wait || this.history.unseen.size === 0 || !hasCode(error, ...NOT_VISIBLE)) throw error;
        await this.cloud.clock.sleep(wait, this.signal);
      }
    }
  }

  async #isGone({ resource, name }: Step): Promise<boolean> {
    const names = await this.account.namesOf(resource, this.signal);
    return names?.includes(name) === false;
  }

  async applyAll(steps: readonly Step[]): Promise<void> {
    for (const step of steps) await this.apply(step);
  }

  /** One request for all. If AWS refuses that, each item has its own, and fails alone. */
  async applyEach<Item>(
    items: readonly Item[],
    apply: (some: readonly Item[]) => Promise<unknown>,
  ): Promise<void> {
    if (items.length === 0) return;
    try {
      await apply(items);
    } catch (error) {
      if (items.length === 1 || !isRefusal(error)) throw error;
      for (const item of items)
        if (!this.failures.some(isOutOfRoom)) await this.part(() => apply([item]));
    }
  }

  /** For an ELB action that a role may lack. `purpose` is what then cannot be done, as a gerund. */
  async ifPermitted<T>(
    operation: string,
    purpose: string,
    request: () => Promise<T>,
  ): Promise<T | typeof DENIED> {
    const action = `elasticloadbalancing:${operation}`;
    const outcome = await this.cloud.optional.attemptOne(action, purpose, request);
    if (outcome === DENIED)
      this.cannotApply('PermissionMissing', `${purpose} needs the IAM action ${action}`);
    return outcome;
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

  /** For a resource that lists will show under the step's name. */
  async create<Output>(step: Step<Output>): Promise<Output | undefined> {
    const doneIf = [
      'DuplicateLoadBalancerName',
      'DuplicateTargetGroupName',
      'InvalidGroup.Duplicate',
    ];
    const { performed, reply } = await this.apply({ ...step, doneIf });
    if (!performed) return undefined;
    this.history.unseen.set(step.name, this.now);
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
        if (attempt === (this.history.waits > 0 ? 2 : 3)) return false;
        await this.cloud.clock.sleep(500 * attempt, this.signal);
      }
    }
  }
}
