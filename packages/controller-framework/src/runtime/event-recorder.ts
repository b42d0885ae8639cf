import { randomBytes } from 'node:crypto';
import {
  ignoring,
  isAlreadyExists,
  isNamespaceGone,
  isNotFound,
  isOutcomeUnknown,
} from '../client/errors.js';
import { collectionPath, objectPath } from '../client/paths.js';
import type { ClientSettings } from '../client/writer.js';
import { Event, Namespace } from '../kinds/core.js';
import { backoffDelay } from '../support/backoff.js';
import type { KubeObject } from '../values/object.js';
import { timestamp } from '../values/time.js';
import { type Series, SeriesTracker } from './event-series.js';
import { CHANGE_HELD, type Events, eventsInto, type Occurrence } from './events.js';

const MAX_UNSENT = 1000;
const MAX_ATTEMPTS = 6;
const RETRY = { initialMs: 200, maxMs: 5000 };
const MAX_MESSAGE_LENGTH = 4096;
const MAX_NAME_PREFIX = 230;

/** Writes one source's events in turn. Repeats that come while one waits cost no further write. */
export class EventRecorder {
  readonly events: Events;
  readonly #source: string;
  readonly #settings: ClientSettings;
  readonly #tracker: SeriesTracker;
  readonly #unsent = new Set<Series>();
  #sending: Promise<void> | undefined;

  constructor(source: string, settings: ClientSettings) {
    this.#source = source;
    this.#settings = settings;
    this.#tracker = new SeriesTracker(settings.requester.connection.instruments.clock);
    this.events = eventsInto((occurrence) => {
      const series = this.#tracker.record(occurrence);
      if (!series || this.#unsent.size >= MAX_UNSENT) return;
      this.#unsent.add(series);
      this.#sending ??= this.#sendAll();
    });
  }

  /** Frees what is remembered of an object that is gone. */
  forget({ kind, metadata }: KubeObject): void {
    this.#tracker.forget({ kind, ...metadata });
  }

  async flush(): Promise<void> {
    await this.#sending;
  }

  async #sendAll(): Promise<void> {
    const { requester, signal } = this.#settings;
    for (const series of this.#unsent) {
      this.#unsent.delete(series);
      await this.#deliver(series).catch((error: unknown) => {
        if (signal.aborted) return;
        if (isNamespaceGone(error)) return this.#moveToNamespace(series.latest);
        const { reason, target } = series.latest;
        requester.connection.instruments.log.error(
          error,
          'Dropped an event',
          {},
          { reason, object: target.name },
        );
      });
    }
    this.#sending = undefined;
  }

  /** A namespace that is being deleted takes no events, but a hold in it must still show. */
  #moveToNamespace({ target: { namespace: name }, reason, message }: Occurrence): void {
    const { apiVersion, kind } = Namespace;
    if (reason === CHANGE_HELD && name)
      this.events.warning({ apiVersion, kind, name }, reason, message);
  }

  async #deliver(series: Series): Promise<void> {
    const { requester, signal } = this.#settings;
    const { clock } = requester.connection.instruments;
    // The name is fixed before the first attempt, so that a retry cannot make a second Event.
    const prefix = (series.latest.target.name ?? '')
      .toLowerCase()
      .slice(0, MAX_NAME_PREFIX)
      .match(/[a-z0-9]+([.-][a-z0-9]+)*/g);
    const name = `${prefix?.join('-') ?? 'event'}.${randomBytes(8).toString('hex')}`;
    for (let attempt = 1; ; attempt++) {
      try {
        await this.#write(series, name);
        return;
      } catch (error) {
        if (!isOutcomeUnknown(error) || attempt === MAX_ATTEMPTS) throw error;
        await clock.sleep(backoffDelay(RETRY, attempt), signal);
      }
    }
  }

  async #write(series: Series, newName: string): Promise<void> {
    const { requester, signal, assertAllowed: beforeSend } = this.#settings;
    const { latest, count, storedAs } = series;
    const { namespace = 'default' } = latest.target;
    const changing = {
      count,
      message: latest.message.slice(0, MAX_MESSAGE_LENGTH),
      lastTimestamp: timestamp(series.lastAt),
    };
    if (storedAs) {
      const path = objectPath(Event, { namespace, name: storedAs });
      const patch = {
        method: 'PATCH',
        path,
        contentType: 'application/merge-patch+json',
        body: changing,
      } as const;
      if (await requester.json({ ...patch, signal, beforeSend }).catch(ignoring(isNotFound)))
        return;
    }
    const body = {
      metadata: { namespace, name: newName },
      involvedObject: latest.target,
      type: latest.type,
      reason: latest.reason,
      source: { component: this.#source },
      reportingComponent: this.#source,
      firstTimestamp: timestamp(series.firstAt),
      ...changing,
    };
    const path = collectionPath(Event, namespace);
    await requester
      .json({ method: 'POST', path, body, signal, beforeSend })
      .catch(ignoring(isAlreadyExists));
    series.storedAs = newName;
  }
}
