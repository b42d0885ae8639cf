import { groupBy, stringifyJson } from '@outtree/controller-framework';
import type { Event } from '@outtree/controller-framework/kinds';
import { normalAccount } from './account.js';
import { Normaliser, sorted } from './normalise.js';
import type { Reading } from './reading.js';
import type { Json, Scenario } from './suite.js';

/** Its repair loop raises this when it meets a new Service before its address. */
const API_SERVER_EVENTS = ['ClusterIPNotAllocated'];

/** Turns what was read of one side into the state that a scenario compares. */
export class Observer {
  readonly #normaliser = new Normaliser();
  /** Whether the compared objects of a cluster-scoped kind have included this one. */
  readonly #seen = new Set<string>();

  constructor(
    private readonly scenario: Scenario,
    private readonly scope: { readonly namespace: string; readonly wholeCluster: boolean },
  ) {}

  stateOf({ objects, events, account, now }: Reading): Json {
    const { compare, adjust } = this.scenario;
    const { namespace, wholeCluster } = this.scope;
    this.#normaliser.learn(objects, now);
    const aws = account && normalAccount(account, this.#normaliser, this.scenario);

    const compared = objects
      .filter((object) => compare.some(({ kind }) => kind === object.kind))
      .filter((object) => wholeCluster || stringifyJson(object).includes(namespace));
    for (const { metadata } of compared) this.#seen.add(metadata.uid);
    const normal = compared
      .map((object) => this.#normaliser.object(object))
      .filter((object) => adjust?.(object) !== false);
    const byName = [...groupBy(normal, ({ kind, metadata }) => `${kind} ${metadata.name}`)];
    return {
      ...Object.fromEntries(byName.map(([name, group]) => [name, sorted(group)])),
      aws,
      events: this.#typesByReason(events),
    };
  }

  /** Makes the last state the one that later times have been kept or have moved since. */
  checkpoint(): void {
    if (!this.scenario.ignoreMovedTimes) this.#normaliser.checkpoint();
  }

  #typesByReason(events: readonly Event[]): Json {
    const { compare, ignoreEvents = [], ignoreEventTypes = [] } = this.scenario;
    if (ignoreEvents === 'all') return {};
    const { namespace, wholeCluster } = this.scope;
    const compared = events
      .filter(
        ({ metadata, involvedObject: { uid = '' } }) =>
          wholeCluster || metadata.namespace === namespace || this.#seen.has(uid),
      )
      .filter(
        ({ involvedObject, reason = '' }) =>
          compare.some(({ kind }) => kind === involvedObject.kind) &&
          ![...ignoreEvents, ...API_SERVER_EVENTS].includes(reason),
      );
    const byLine = groupBy(
      compared,
      ({ involvedObject: { kind = '', name = '' }, reason = '' }) =>
        `${kind} ${this.#normaliser.text(name)} ${reason}`,
    );
    const typeOf = ({ reason = '', type }: Event): string | undefined =>
      ignoreEventTypes.includes(reason) ? 'raised' : type;
    return Object.fromEntries(
      [...byLine].map(([line, group]) => [line, [...new Set(group.map(typeOf))].sort().join()]),
    );
  }
}
