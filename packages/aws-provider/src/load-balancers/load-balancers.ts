import {
  type Call,
  CHANGE_HELD_CONDITION,
  CloudError,
  type CloudNode,
  type CloudService,
  type CloudWarning,
  type EnsuredLoadBalancer,
  type Ingress,
  InvalidRequestError,
  type LoadBalancers,
  RetryLaterError,
} from '@outtree/cloud-provider-api';
import { prepareClassic } from './classic/converge.js';
import { doubtReplacement, editedAspects } from './doubts.js';
import { findClassic, findNetwork } from './existing.js';
import type { Goal, Prepared } from './goal.js';
import { ServiceAnnotations } from './model/annotations.js';
import { buildModel, isServed, type Model, nodeLabelKeys } from './model/model.js';
import { loadBalancerName } from './model/names.js';
import { prepareNetwork } from './network/converge.js';
import { type Existing, fixedMismatches } from './replacement.js';
import { emptyHistory, type History, type Resources, Sync } from './sync.js';
import { removeLoadBalancer, teardown } from './teardown.js';

/** After a start or a change of Nodes every Service is synced, and lists this recent serve them all. */
const BURST_MS = 5000;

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
    const name = loadBalancerName(service.metadata);
    const [classic, network] = await Promise.all([
      findClassic(sync, name),
      findNetwork(sync, name),
    ]);
    const found = classic ?? network;
    return found && toIngress(network?.State?.Code === 'failed' ? undefined : found.DNSName);
  }

  async ensure(
    service: CloudService,
    nodes: readonly CloudNode[],
    call: Call,
  ): Promise<EnsuredLoadBalancer> {
    const model = buildModel(service, this.resources.cloud);
    for (const warning of new ServiceAnnotations(service).misspelt()) call.warn(warning);
    const isFirst = !this.#histories.has(model.name);
    return this.#withSync(model.name, call, isFirst, async (sync) => {
      const hostname = await converge(sync, service, { model, nodes, backendsOnly: false });
      if (!sync.isHypothetical) {
        sync.history.model = model;
        sync.history.edited.clear();
      }
      return {
        ingress: toIngress(hostname),
        unapplied: distinct([...model.unapplied, ...sync.unapplied]),
      };
    });
  }

  async updateBackends(
    service: CloudService,
    nodes: readonly CloudNode[],
    call: Call,
  ): Promise<void> {
    const model = buildModel(service, this.resources.cloud);
    await this.#withSync(model.name, call, true, async (sync) => {
      await converge(sync, service, { model, nodes, backendsOnly: true });
      for (const warning of distinct(sync.unapplied)) {
        if (['ZonesNotAdded', 'AmbiguousSecurityGroup'].includes(warning.reason))
          call.warn(warning);
      }
    });
  }

  async delete(service: CloudService, call: Call): Promise<void> {
    const name = loadBalancerName(service.metadata);
    await this.#withSync(name, call, false, async (sync) => {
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
    const history = this.#histories.get(name) ?? {
      ...emptyHistory(),
      touchedAt: this.#lastDeletionAt,
    };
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

async function converge(
  sync: Sync,
  service: CloudService,
  goal: Goal<Model>,
): Promise<string | undefined> {
  const { model } = goal;
  noteRequest(sync, service, goal);
  const [existing] = await Promise.all([
    findExisting(sync, model),
    sync.read(sync.account.groups),
    sync.read(sync.account.subnets),
  ]);
  if (goal.backendsOnly && !existing[model.kind]) {
    throw new CloudError(`load balancer ${model.name} does not exist`);
  }
  const mismatches = fixedMismatches(model, existing);
  const mayReplace = mismatches.length > 0 && model.allowReplacement && !goal.backendsOnly;
  if (mayReplace && (await makeWay(sync, service, goal))) return (await prepare(sync, goal, {}))();

  const wrongKind = mismatches.find(({ reason }) => reason === 'TypeNotChanged');
  if (wrongKind) throw new InvalidRequestError(wrongKind.message);
  if (!mayReplace) sync.unapplied.push(...mismatches);
  return (await prepare(sync, goal, existing))();
}

/** Comes before all that can fail, so that an edit still counts when its sync is retried. */
function noteRequest(
  { account, cloud, history }: Sync,
  { status }: CloudService,
  { model, nodes }: Goal<Model>,
): void {
  account.knownNodes.note(nodes, cloud.clock.monotonic());
  for (const aspect of editedAspects(history.latest ?? model, model)) history.edited.add(aspect);
  history.latest = model;
  history.held =
    status?.conditions?.find(({ type }) => type === CHANGE_HELD_CONDITION)?.message ?? '';
}

/** Removes the load balancer for its successor. False if that is held. */
async function makeWay(sync: Sync, service: CloudService, goal: Goal<Model>): Promise<boolean> {
  // Nothing is deleted on the word of one reply, or for a successor that could not be made.
  sync.refresh();
  const existing = await findExisting(sync, goal.model);
  if (fixedMismatches(goal.model, existing).length === 0)
    throw new RetryLaterError(`AWS has described ${goal.model.name} in two ways`, 2000);
  await prepare(sync, goal, {});

  const hostname = (existing.classic ?? existing.network)?.DNSName ?? '';
  return sync.unlessHeld(doubtReplacement(hostname, sync.intent), async () => {
    const { obstacles } = await removeLoadBalancer(sync, service);
    if (obstacles.length > 0) throw new RetryLaterError(obstacles.join('; '), 2000);
    sync.refresh();
  });
}

/** Looks for the other kind only when the wanted one is missing. */
async function findExisting(sync: Sync, { kind, name }: Model): Promise<Existing> {
  const finders = [
    async (): Promise<Existing> => ({ classic: await findClassic(sync, name) }),
    async (): Promise<Existing> => ({ network: await findNetwork(sync, name) }),
  ];
  for (const find of kind === 'classic' ? finders : finders.reverse()) {
    const found = await find();
    if (found.classic ?? found.network) return found;
  }
  return {};
}

function prepare(sync: Sync, goal: Goal<Model>, { classic, network }: Existing): Promise<Prepared> {
  const { model } = goal;
  return model.kind === 'classic'
    ? prepareClassic(sync, { ...goal, model }, classic)
    : prepareNetwork(sync, { ...goal, model }, network);
}

function toIngress(hostname: string | undefined): Ingress[] {
  return hostname ? [{ hostname }] : [];
}

function distinct(warnings: readonly CloudWarning[]): CloudWarning[] {
  return [...new Map(warnings.map((warning) => [warning.message, warning])).values()];
}
