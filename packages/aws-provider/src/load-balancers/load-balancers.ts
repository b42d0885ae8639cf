import {
  type Call,
  type CloudNode,
  type CloudService,
  type EnsuredLoadBalancer,
  type Ingress,
  type LoadBalancers,
  RetryLaterError,
} from '@outtree/cloud-provider-api';
import { converge } from './converge.js';
import { findBoth } from './existing.js';
import { History } from './history.js';
import { buildModel, isServed, type Model, nodeLabelKeys } from './model/model.js';
import { loadBalancerName } from './model/names.js';
import { misspeltAnnotations } from './model/other-annotations.js';
import { distinct, errorFor } from './outcome.js';
import { type Resources, Sync } from './sync.js';
import { yetToAppear } from './teardown-rules.js';
import { teardown } from './teardown.js';

/** After a start or a change of Nodes every Service is synced, and lists this recent serve them all. */
const BURST_MS = 5000;

/** What a change of Nodes can bring about. */
const ABOUT_NODES = ['ZonesNotAdded', 'AmbiguousSecurityGroup', 'NodeRulesNotManaged'];

export class AwsLoadBalancers implements LoadBalancers {
  readonly statesDoubts = true;
  readonly #histories = new Map<string, History>();
  #lastDeletionAt = -Infinity;

  constructor(private readonly resources: Resources) {}

  serves(service: CloudService): boolean {
    return isServed(service);
  }

  nodeLabelsOf(service: CloudService): readonly string[] {
    return nodeLabelKeys(service);
  }

  async get(service: CloudService, call: Call): Promise<readonly Ingress[] | undefined> {
    const sync = new Sync(this.resources, call);
    const { classic, network } = await findBoth(sync, loadBalancerName(service.metadata));
    const found = classic ?? network;
    return found && toIngress(network?.State?.Code === 'failed' ? undefined : found.DNSName);
  }

  async ensure(
    service: CloudService,
    nodes: readonly CloudNode[],
    call: Call,
  ): Promise<EnsuredLoadBalancer> {
    const model = buildModel(service, this.resources.cloud);
    for (const warning of misspeltAnnotations(service)) call.warn(warning);
    const isFirst = !this.#histories.has(model.name);
    return this.#withSync(model.name, call, isFirst, async (sync) => {
      const { history, now: startedAt } = sync;
      noteRequest(sync, service, model, nodes);
      const converged = await sync.part(() =>
        converge(sync, service, { model, nodes, backendsOnly: false }),
      );
      const error = errorFor(model.faults, sync.failures);
      if (!error && !sync.isHypothetical) {
        history.hasConverged = true;
        history.edited.clear();
      }
      // A name that leads nowhere yet is not given out, but it does take the place of a dead one.
      const isWithheld = converged?.isIdle && !service.status?.loadBalancer?.ingress?.length;
      const ingress = toIngress(isWithheld ? undefined : converged?.hostname);
      const unapplied = distinct([...sync.unapplied, ...model.unapplied]);
      const recheckAfterMs = sync.recheckAfterMs ?? history.recheckAfterMs(startedAt);
      const outcome = { unapplied, ...(recheckAfterMs && { recheckAfterMs }) };
      if (!error) return { ingress, ...outcome };
      const isKnown = ingress.length > 0 || history.awaitsSuccessor;
      throw Object.assign(error, { partial: { ...outcome, ...(isKnown && { ingress }) } });
    });
  }

  async updateBackends(
    service: CloudService,
    nodes: readonly CloudNode[],
    call: Call,
  ): Promise<void> {
    const model = buildModel(service, this.resources.cloud);
    await this.#withSync(model.name, call, true, async (sync) => {
      noteRequest(sync, service, model, nodes);
      await sync.part(() => converge(sync, service, { model, nodes, backendsOnly: true }));
      for (const warning of distinct(sync.unapplied))
        if (ABOUT_NODES.includes(warning.reason)) call.warn(warning);
      // What no list shows yet has missed this change.
      for (const unseen of yetToAppear(sync.history.unseen, sync.now))
        sync.failures.push(new RetryLaterError(`AWS does not list ${unseen} yet`, 2000));
      const error = errorFor([], sync.failures);
      if (error) throw error;
    });
  }

  async delete(service: CloudService, call: Call): Promise<void> {
    const name = loadBalancerName(service.metadata);
    await this.#withSync(name, call, false, async (sync) => {
      sync.history.dormant.note(service);
      await teardown(sync, service);
      if (!sync.isHypothetical) this.#histories.delete(name);
    });
    this.#lastDeletionAt = this.resources.cloud.clock.monotonic();
  }

  async #withSync<T>(
    name: string,
    call: Call,
    inBurst: boolean,
    work: (sync: Sync) => Promise<T>,
  ): Promise<T> {
    call.signal.throwIfAborted();
    const { clock } = this.resources.cloud;
    // A Service with no history may have lost it in a deletion, which earlier lists do not show.
    const history = this.#histories.get(name) ?? new History(this.#lastDeletionAt);
    this.#histories.set(name, history);
    const since = inBurst
      ? Math.max(history.touchedAt, clock.monotonic() - BURST_MS)
      : clock.monotonic();
    try {
      return await work(new Sync(this.resources, call, history, since));
    } finally {
      history.touchedAt = clock.monotonic();
    }
  }
}

function noteRequest(
  { account, history, now }: Sync,
  service: CloudService,
  model: Model,
  nodes: readonly CloudNode[],
): void {
  account.knownNodes.note(nodes, now);
  history.noteRequest(service, model);
}

function toIngress(hostname: string | undefined): Ingress[] {
  return hostname ? [{ hostname }] : [];
}
