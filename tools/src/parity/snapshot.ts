import { groupBy, type KubeObject, stringifyJson } from '@outtree/controller-framework';
import { ControllerRevision, Event, ReplicaSet } from '@outtree/controller-framework/kinds';
import { normalAccount } from './account.js';
import { Normaliser, sorted } from './normalise.js';
import type { Json, Scenario, Stage } from './suite.js';

/** Its repair loop raises this when it meets a new Service before its address. */
const API_SERVER_EVENTS = ['ClusterIPNotAllocated'];

/** Reads the part of one side's state that a scenario compares. */
export class Observer {
  readonly #normaliser = new Normaliser();
  /** Whether the compared objects of a cluster-scoped kind have included this one. */
  readonly #seen = new Set<string>();

  constructor(
    private readonly stage: Stage,
    private readonly scenario: Scenario,
    private readonly scope: { readonly namespace: string; readonly wholeCluster: boolean },
  ) {}

  async snapshot(): Promise<Json> {
    const { compare, adjust } = this.scenario;
    const { namespace, wholeCluster } = this.scope;
    const { client } = this.stage;
    const hashed = compare.some(({ kind }) => ['Pod', 'StatefulSet', 'Deployment'].includes(kind))
      ? [ReplicaSet, ControllerRevision]
      : [];
    const kinds = [...new Set([...compare, ...hashed])];
    const listed = (
      await Promise.all(kinds.map((kind) => client.list(kind, { namespace })))
    ).flat() as unknown as (KubeObject & Json)[];
    for (const object of listed) this.#normaliser.learn(object);
    const aws =
      this.stage.cloud && (await normalAccount(this.stage.cloud, this.#normaliser, this.scenario));

    const objects = listed
      .filter((object) => compare.some(({ kind }) => kind === object.kind))
      .filter((object) => wholeCluster || stringifyJson(object).includes(namespace));
    for (const { metadata } of objects) this.#seen.add(metadata.uid);
    const normal = objects
      .map((object) => this.#normaliser.object(object))
      .filter((object) => adjust?.(object) !== false);
    const byName = [...groupBy(normal, ({ kind, metadata }) => `${kind} ${metadata.name}`)];
    return {
      ...Object.fromEntries(byName.map(([name, group]) => [name, sorted(group)])),
      aws,
      events: await this.#eventReasons(),
    };
  }

  async #eventReasons(): Promise<Json> {
    const { compare, ignoreEvents = [] } = this.scenario;
    if (ignoreEvents === 'all') return {};
    const { namespace, wholeCluster } = this.scope;
    const namespaces = compare.some((kind) => !kind.namespaced)
      ? [namespace, 'default']
      : [namespace];
    const events = (
      await Promise.all(
        namespaces.map((each) => this.stage.client.list(Event, { namespace: each })),
      )
    ).flat();
    const lines = events
      .filter(
        ({ metadata, involvedObject: { uid = '' } }) =>
          wholeCluster || metadata.namespace === namespace || this.#seen.has(uid),
      )
      .filter(
        ({ involvedObject, reason = '' }) =>
          compare.some(({ kind }) => kind === involvedObject.kind) &&
          ![...ignoreEvents, ...API_SERVER_EVENTS].includes(reason),
      )
      .map(
        ({ involvedObject: { kind = '', name = '' }, reason = '' }) =>
          `${kind} ${this.#normaliser.text(name)} ${reason}`,
      );
    return Object.fromEntries(lines.map((line) => [line, 'raised']));
  }
}
