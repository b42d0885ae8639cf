import type { Site } from '../changes/brakes.js';
import type { Instruments } from '../support/instruments.js';
import { formatDuration } from '../values/duration.js';
import { timestamp } from '../values/time.js';
import type { Wish } from './wish.js';

const ENDED_KEPT = 100;
const IN_THE_SUMMARY = 100;

/** What came of one reconcile. */
export interface Findings {
  readonly wishes: readonly Wish[];
  readonly overtaken: ReadonlySet<string>;
  readonly isComplete: boolean;
  /** Asks whether the live manager has tried this key's creates, and was refused. */
  readonly refusal: () => Promise<string | undefined>;
}

interface Entry {
  readonly controller: string;
  readonly wish: Wish;
  /** Since when each of the wish's marks has stood. */
  readonly marks: ReadonlyMap<string, number>;
  readonly since: number;
  readonly state: 'pending' | 'disagreement' | 'refused';
  readonly refusal?: string;
}

export interface Disagreement extends Pick<Wish, 'change' | 'reason' | 'objects'> {
  readonly controller: string;
  /** As `Kind namespace/name`. */
  readonly object: string;
  readonly age: string;
  readonly ageSeconds: number;
  readonly refusal?: string;
  readonly endedAt?: string;
}

export interface ShadowReport {
  readonly disagreements: readonly Disagreement[];
  /** Creates that the live manager wants too, and that the API server refuses it. */
  readonly refused: readonly Disagreement[];
  /** Changes for which the live manager still has time. */
  readonly pending: number;
  /** The latest disagreements that are over. */
  readonly ended: readonly Disagreement[];
  readonly agreements: Readonly<Record<string, number>>;
  /** The controllers that have not yet wanted any change. */
  readonly untried: readonly string[];
}

/** Compares the changes that the controllers want with what the live manager does about them. */
export class Shadow {
  readonly #instruments: Instruments;
  /** By site, and then by the wish's id. */
  readonly #entries = new Map<string, ReadonlyMap<string, Entry>>();
  readonly #agreements = new Map<string, number>();
  readonly #tried = new Set<string>();
  readonly #ended: Disagreement[] = [];
  #endedCount = 0;
  readonly #countAgreements: (controller: string, count: number) => void;
  readonly #countDisagreement: (controller: string, reason: string) => void;

  constructor(
    readonly patienceMs: number,
    instruments: Instruments,
  ) {
    this.#instruments = instruments;
    const { metrics } = instruments;
    const labelNames = ['controller', 'reason'] as const;
    const agreements = metrics.counter({
      name: 'shadow_agreements_total',
      help: 'Changes that a shadow wanted, and that were made within its patience.',
      labelNames: ['controller'],
    });
    const begun = metrics.counter({
      name: 'shadow_disagreements_total',
      help: 'Changes that a shadow still wanted after its patience.',
      labelNames,
    });
    const standing = metrics.gauge({
      name: 'shadow_disagreements',
      help: 'Changes that a shadow wants now, and has wanted for longer than its patience.',
      labelNames,
    });
    this.#countAgreements = (controller, count) => {
      this.#agreements.set(controller, (this.#agreements.get(controller) ?? 0) + count);
      agreements.inc({ controller }, count);
    };
    this.#countDisagreement = (controller, reason) => begun.inc({ controller, reason });
    metrics.beforeScrape(() => {
      standing.reset();
      for (const { controller, wish } of this.#that('disagreement'))
        standing.inc({ controller, reason: wish.reason });
    });
  }

  get report(): ShadowReport {
    const shown = (state: Entry['state']): Disagreement[] =>
      this.#that(state)
        .sort((a, b) => a.since - b.since)
        .map((entry) => this.#shown(entry));
    return {
      disagreements: shown('disagreement'),
      refused: shown('refused'),
      pending: this.#that('pending').length,
      ended: this.#ended,
      agreements: Object.fromEntries(this.#agreements),
      untried: [...this.#agreements.keys()].filter((name) => !this.#tried.has(name)),
    };
  }

  /** These controllers start from nothing, so no earlier key is sure to run again. */
  begin(controllers: readonly string[]): void {
    for (const entry of this.#that('disagreement')) this.#end(entry);
    this.#entries.clear();
    for (const controller of controllers) this.#countAgreements(controller, 0);
  }

  async note(
    { controller, queue, key }: Pick<Site, 'controller' | 'queue' | 'key'>,
    { wishes, overtaken, isComplete, refusal }: Findings,
  ): Promise<void> {
    const site = `${controller} ${queue} ${key}`;
    const earlier = this.#entries.get(site);
    if (!earlier && wishes.length + overtaken.size === 0) return;
    this.#tried.add(controller);

    const entries = new Map<string, Entry>();
    let refused: ReturnType<typeof refusal> | undefined;
    for (const wish of wishes) {
      const entry = this.#aged(controller, wish, earlier?.get(wish.id));
      const isRefusable = entry.state === 'disagreement' && wish.change.action === 'create';
      const message = isRefusable ? await (refused ??= refusal()) : undefined;
      entries.set(wish.id, message ? { ...entry, state: 'refused', refusal: message } : entry);
    }

    const agreed = new Set(overtaken);
    for (const [id, entry] of earlier ?? []) {
      if (entry.state === 'disagreement') {
        agreed.delete(id);
        if (entries.get(id)?.state !== 'disagreement') this.#end(entry);
      } else if (isComplete && !entries.has(id)) agreed.add(id);
    }
    this.#countAgreements(controller, agreed.size);
    for (const [id, entry] of entries) {
      if (entry.state !== 'disagreement' || earlier?.get(id)?.state === 'disagreement') continue;
      this.#countDisagreement(controller, entry.wish.reason);
      this.#log('Disagreement', entry);
    }
    if (entries.size > 0) this.#entries.set(site, entries);
    else this.#entries.delete(site);
  }

  summarize(): void {
    const { agreements, untried } = this.report;
    const standing = this.#that('disagreement');
    for (const entry of standing.slice(0, IN_THE_SUMMARY))
      this.#log('Still in disagreement', entry);
    this.#instruments.log.info('Summary of the shadow', {
      disagreements: standing.length,
      ended: this.#endedCount,
      agreements: Object.values(agreements).reduce((sum, count) => sum + count, 0),
      untried,
    });
  }

  /** A busy object always has some change coming, so only a field that nobody writes grows old. */
  #aged(controller: string, wish: Wish, earlier: Entry | undefined): Entry {
    const now = this.#instruments.clock.monotonic();
    const marks = new Map(wish.marks.map((mark) => [mark, earlier?.marks.get(mark) ?? now]));
    const since = [...marks.values()].reduce((oldest, at) => Math.min(oldest, at), now);
    const state = now - since >= this.patienceMs ? 'disagreement' : 'pending';
    return { controller, wish, marks, since, state };
  }

  #end(entry: Entry): void {
    const endedAt = timestamp(this.#instruments.clock.now());
    this.#ended.unshift({ ...this.#shown(entry), endedAt });
    this.#ended.splice(ENDED_KEPT);
    this.#endedCount++;
  }

  #that(state: Entry['state']): Entry[] {
    return [...this.#entries.values()].flatMap((entries) =>
      [...entries.values()].filter((entry) => entry.state === state),
    );
  }

  #shown({ controller, wish: { change, reason, objects }, since, refusal }: Entry): Disagreement {
    const ageSeconds = Math.floor((this.#instruments.clock.monotonic() - since) / 1000);
    const object = `${change.resource} ${change.name}`;
    const age = formatDuration(ageSeconds * 1000);
    return { controller, object, change, reason, objects, age, ageSeconds, refusal };
  }

  /** The content is left out, as it is from the record of changes. */
  #log(message: string, entry: Entry): void {
    const { controller, object, change, reason, objects, age } = this.#shown(entry);
    const { action, subresource } = change;
    this.#instruments.log.warn(message, {
      controller,
      action,
      object,
      subresource,
      reason,
      objects,
      age,
    });
  }
}
