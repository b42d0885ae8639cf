import { randomBytes } from 'node:crypto';
import type { Hold, Proposal } from '../client/writes.js';
import { HeldChange } from '../support/errors.js';
import type { Instruments } from '../support/instruments.js';
import { formatDuration } from '../values/duration.js';
import { getOrCreate } from '../values/maps.js';
import type { KubeObject } from '../values/object.js';
import { RemovalLimit, type RemovalLimits } from './removal-limit.js';

/** All held keys run again when a place is free, so that must not be too often. */
const RETRIES_IN_A_PERIOD = 10;

/** One key of one loop. */
export interface Site {
  readonly controller: string;
  readonly queue: string;
  readonly key: string;
  readonly rerun: (delayMs?: number) => void;
  /** Raises an event, on the object of the change if it has one. */
  readonly warn: (message: string, target?: KubeObject) => void;
}

/** How an operator's word reaches the brakes. */
export interface Releases {
  commandFor(token: string): string;
  /** Calls `onRelease` once the command has been run, unless it is cancelled first. */
  expect(token: string, onRelease: () => void): () => void;
}

/** The brakes as one reconcile meets them. */
export interface Brake {
  /** Throws if the change is held. What it returns undoes the count of a removal that failed. */
  apply(proposal: Pick<Proposal<unknown>, 'change' | 'why' | 'target'>): (() => void) | undefined;
  /** The reconcile has asked for all that it wants, so the key's other holds and releases lapse. */
  settle(): void;
}

export interface HeldKey extends Omit<Site, 'rerun' | 'warn'> {
  readonly reason: string;
  readonly error: string;
  readonly release?: string;
}

/** The keys that one command releases. */
interface Group {
  readonly reason: string;
  readonly release?: string;
  readonly members: Map<string, { readonly site: Site; readonly message: string }>;
  readonly cancel?: () => void;
}

/** Holds the changes that their controller doubts, and removals past a limit, and shows them. */
export class Brakes {
  readonly #limits: ReadonlyMap<string, RemovalLimit>;
  readonly #instruments: Instruments;
  readonly #releases: Releases | undefined;
  readonly #groups = new Map<string, Group>();
  /** For each site, the groups that it may pass. */
  readonly #released = new Map<string, Set<string>>();

  /** A plan has no `releases`. */
  constructor(limits: RemovalLimits, instruments: Instruments, releases?: Releases) {
    this.#limits = new Map([...limits].map(([reason, each]) => [reason, new RemovalLimit(each)]));
    this.#instruments = instruments;
    this.#releases = releases;
    const gauge = instruments.metrics.gauge({
      name: 'controller_held_changes',
      help: 'Keys with a change that a brake holds, with the command that releases them.',
      labelNames: ['controller', 'reason', 'release'],
    });
    instruments.metrics.beforeScrape(() => {
      gauge.reset();
      for (const { controller, reason, release = '' } of this.held)
        gauge.inc({ controller, reason, release });
    });
  }

  get held(): HeldKey[] {
    return [...this.#groups.values()].flatMap(({ reason, release, members }) =>
      [...members.values()].map(({ site: { controller, queue, key }, message: error }) => {
        return { controller, queue, key, reason, error, release };
      }),
    );
  }

  at(site: Site): Brake {
    let met: Set<string> | undefined;
    return {
      apply: (proposal) => {
        const { change, why } = proposal;
        const limit =
          (change.removes ?? change.action === 'delete') ? this.#limits.get(why.reason) : undefined;
        /** Gives the group that it passes. One that it passed `earlier` stays released. */
        const stop = (hold: Hold, name: string, earlier?: string): string => {
          const group = `${name} ${why.reason} ${hold.together ? '' : idOf(site)}`;
          if (this.#released.get(idOf(site))?.has(group)) return group;
          const isFirst = !met?.has(group);
          (met ??= new Set()).add(group).add(earlier ?? group);
          throw this.#hold(group, site, proposal, hold, isFirst);
        };
        const doubt = why.hold && stop(why.hold, 'doubt');
        if (!limit) return undefined;
        const place = limit.take(this.#instruments.clock.monotonic());
        if ('giveBack' in place) return place.giveBack;
        const { count, periodMs } = limit.allowance;
        site.rerun(Math.max(place.waitMs, periodMs / RETRIES_IN_A_PERIOD));
        const cause = `--removal-limits allows ${count} in ${formatDuration(periodMs)}`;
        stop({ cause, together: true }, 'limit', doubt);
        return undefined;
      },
      settle: () => this.#settle(site, met),
    };
  }

  #hold(
    name: string,
    site: Site,
    { change, why, target }: Parameters<Brake['apply']>[0],
    { cause }: Hold,
    isFirst: boolean,
  ): HeldChange {
    const { reason } = why;
    const { members, release } = getOrCreate(this.#groups, name, () => this.#open(name, reason));
    const what = `Holding the ${change.action} of ${change.resource} ${change.name} (${reason})`;
    const message = `${what}, because ${cause}.${release ? ` To release it, run: ${release}` : ''}`;
    if (isFirst && members.get(idOf(site))?.message !== message) {
      const { controller, key } = site;
      this.#instruments.log.warn('Holding a change', { controller, key, reason, cause, release });
    }
    if (isFirst) {
      members.set(idOf(site), { site, message });
      site.warn(message, target ?? why.objects?.find((object) => 'metadata' in object));
    }
    return new HeldChange(message);
  }

  /** The token is new each time, so that no earlier command releases what is held later. */
  #open(name: string, reason: string): Group {
    const token = randomBytes(4).toString('hex');
    const members: Group['members'] = new Map();
    const cancel = this.#releases?.expect(token, () => {
      this.#groups.delete(name);
      this.#instruments.log.info('Releasing held changes', { reason, keys: members.size });
      for (const [id, { site }] of members) {
        getOrCreate(this.#released, id, () => new Set()).add(name);
        site.rerun();
      }
    });
    return { reason, release: this.#releases?.commandFor(token), members, cancel };
  }

  #settle(site: Site, met: ReadonlySet<string> | undefined): void {
    if (this.#groups.size + this.#released.size === 0) return;
    const id = idOf(site);
    for (const [name, { members, cancel }] of this.#groups) {
      if (met?.has(name) || !members.delete(id) || members.size > 0) continue;
      this.#groups.delete(name);
      cancel?.();
    }
    // A release that came after this reconcile was held is for the next one.
    const kept = [...(this.#released.get(id) ?? [])].filter((name) => met?.has(name));
    if (kept.length > 0) this.#released.set(id, new Set(kept));
    else this.#released.delete(id);
  }
}

function idOf({ controller, queue, key }: Site): string {
  return `${controller} ${queue} ${key}`;
}
