import type {
  Listener,
  LoadBalancer,
  TargetGroup,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { CloudError } from '@outtree/cloud-provider-api';
import { isOutOfRoom, isRefusal } from '../../clients/errors.js';
import type { Roster } from '../backends.js';
import type { NodePort } from '../groups/node-rules.js';
import type { NetworkListener, NetworkModel } from '../model/network.js';
import { portNotClosed, sparePort } from '../model/ports.js';
import type { Sync } from '../sync.js';
import { creationTags } from '../user-tags.js';
import { withCertificates } from './certificates.js';
import { deleteListenerStep, diffListener, forwardStep, forwardsTo } from './diff.js';
import type { ObservedNetwork, ObservedPort } from './observe.js';
import { userOf } from './ownership.js';
import {
  isLive,
  isSurplus,
  nodePortOf,
  readinessOf,
  type Route,
  wantedNodePort,
} from './routing.js';
import type { TargetGroupAttributes } from './target-group-attributes.js';
import { createTargetGroup, requireFree, syncProbe } from './target-groups.js';
import { readTargets, syncTargets } from './targets.js';

const AWAIT_HEALTH_MS = 10_000;

interface Means {
  readonly actual: LoadBalancer;
  /** Absent while EC2 does not answer. No new target group could be filled then. */
  readonly backends: Roster | undefined;
  readonly attributes: TargetGroupAttributes;
  /** Whether the security groups, the NLB's and the Nodes', admit what the wanted ports need. */
  readonly isOpen: boolean;
}

/** An NLB's listeners and their target groups, as they are after each change. */
export class Ports {
  readonly #routes = new Map<number | undefined, Route>();
  /** The target groups whose targets have had their turn, by name. */
  readonly #filled = new Set<string | undefined>();
  /** Those that wait to take over a port. A spare listener has AWS check their targets. */
  readonly #waiting = new Set<string | undefined>();
  /** Those that a port wants, even if no listener uses them yet. */
  readonly #claimed = new Set<string | undefined>();

  constructor(
    private readonly sync: Sync,
    private readonly model: NetworkModel,
    private readonly observed: ObservedNetwork,
  ) {
    const byArn = new Map(observed.targetGroups.map((group) => [group.TargetGroupArn, group]));
    for (const listener of observed.listeners)
      this.#routes.set(listener.Port, { listener, group: byArn.get(forwardsTo(listener)) });
  }

  get routes(): Route[] {
    return [...this.#routes.values()];
  }

  /** What the listeners use now, of the node ports that the Service still has. */
  get inUse(): NodePort[] {
    return this.routes.flatMap(({ group }) => (isLive(this.model, group) ? nodePortOf(group) : []));
  }

  get wanted(): NodePort[] {
    return this.observed.ports.map(wantedNodePort);
  }

  /** The target groups in the region that this NLB neither uses nor wants. */
  get unused(): TargetGroup[] {
    const used = new Set([
      ...this.#claimed,
      ...this.routes.map(({ group }) => group?.TargetGroupName),
    ]);
    return this.observed.targetGroups.filter((group) => !used.has(group.TargetGroupName));
  }

  /** Each port fails alone. */
  async converge(means: Means): Promise<void> {
    const { sync, model } = this;
    const settled = new Set<number | undefined>();
    for (const port of this.observed.ports) {
      // Each further port would only take a target group from the region's quota.
      if (!port.listener && sync.failures.some(isOutOfRoom)) continue;
      if (await sync.part(() => this.#convergePort(port, means)))
        settled.add(port.wanted.targetGroup.nodePort);
    }
    for (const { listener, group } of this.routes.filter((route) => isSurplus(model, route))) {
      if (this.#waiting.has(group?.TargetGroupName)) continue;
      if (isLive(model, group) && !(means.isOpen && settled.has(group.Port)))
        sync.unapplied.push(portNotClosed(listener.Port));
      else if (await sync.succeeds(() => sync.apply(deleteListenerStep(model.name, listener))))
        this.#routes.delete(listener.Port);
    }
  }

  /** For every target group that serves, whatever has become of the changes to its port. */
  async followBackends(backends: Roster): Promise<void> {
    for (const { group } of this.routes)
      if (isLive(this.model, group)) await this.#fill(group, backends);
    // A listener that was just made may not be listed yet.
    for (const { listener, targetGroup } of this.observed.ports) {
      if (!listener && targetGroup && userOf(targetGroup) === this.model.name)
        await this.#fill(targetGroup, backends);
    }
  }

  /** Resolves to whether the port's listener leads to its node port. */
  async #convergePort(port: ObservedPort, means: Means): Promise<boolean> {
    const { sync, model } = this;
    const { wanted, listener, isKept } = port;
    const old = this.#routes.get(wanted.port)?.group;
    const group = await this.#targetGroupFor(port, means);
    if (!group) return false;
    if (means.backends) await this.#fill(group, means.backends);

    if (old && old.TargetGroupName !== group.TargetGroupName) {
      if (!this.#isUsed(group)) await means.attributes.handDown(old, group);
      const isSwap = old.Port === group.Port;
      if (isSwap && !(await this.#canTakeOver(wanted, old, group, means))) return true;
    }
    const listen = (next: NetworkListener): Promise<Listener> =>
      this.#listen(next, listener, group, means);
    await (isKept ? listen(wanted) : withCertificates(sync, model.name, wanted, listener, listen));
    return true;
  }

  async #targetGroupFor(
    { wanted: { targetGroup: wanted }, targetGroup: found }: ObservedPort,
    { backends, attributes, isOpen }: Means,
  ): Promise<TargetGroup | undefined> {
    const { sync, model } = this;
    this.#claimed.add(wanted.name);
    if (found) {
      requireFree(found, model.name);
      // Nodes that do not admit the new probe would all be taken for dead.
      const isBlocked = !isOpen && found.HealthCheckPort !== wanted.probe.port;
      const edited = isBlocked
        ? found
        : await sync.part(async () => (await syncProbe(sync, wanted, found)) ?? false);
      if (edited !== false) return this.#keep(edited ?? found);
    }
    const named = this.observed.targetGroups.find((each) => each.TargetGroupName === wanted.name);
    if (named) {
      requireFree(named, model.name);
      await attributes.converge([named]);
    }
    if (named || !backends) return named;
    const group = await createTargetGroup(sync, model, wanted);
    await attributes.applyTo(group, new Map());
    return group;
  }

  #isUsed({ TargetGroupName }: TargetGroup): boolean {
    return this.routes.some(({ group }) => group?.TargetGroupName === TargetGroupName);
  }

  #keep(group: TargetGroup): TargetGroup {
    this.#claimed.add(group.TargetGroupName);
    for (const [port, route] of this.#routes) {
      if (route.group?.TargetGroupName === group.TargetGroupName)
        this.#routes.set(port, { ...route, group });
    }
    return group;
  }

  async #fill(group: TargetGroup, backends: Roster): Promise<void> {
    if (this.#filled.has(group.TargetGroupName)) return;
    this.#filled.add(group.TargetGroupName);
    const targets = this.observed.targets.get(group.TargetGroupArn) ?? new Map<string, string>();
    await this.sync.part(() => syncTargets(this.sync, group, targets, backends));
  }

  /** The old targets serve until the new ones can. */
  async #canTakeOver(
    wanted: NetworkListener,
    old: TargetGroup,
    next: TargetGroup,
    means: Means,
  ): Promise<boolean> {
    const { sync, model } = this;
    if (sync.isHypothetical) return true;
    const serving = this.observed.targets.get(old.TargetGroupArn) ?? new Map<string, string>();
    const look = async (): Promise<ReturnType<typeof readinessOf>> =>
      readinessOf(serving, await readTargets(sync, next));
    this.#waiting.add(next.TargetGroupName);
    if (means.attributes.lacking.has(next.TargetGroupName)) return false;
    let readiness = await look();
    if (readiness === 'unchecked' && !this.#isUsed(next)) {
      const port = sparePort([...this.#routes.keys(), ...model.ports.map((each) => each.port)]);
      await this.#listen({ ...wanted, port }, undefined, next, means);
      readiness = await look();
    }
    if (readiness === 'ready') return this.#waiting.delete(next.TargetGroupName);

    const fact = `port ${wanted.port} keeps its old target group`;
    const name = next.TargetGroupName ?? '';
    if (readiness === 'failing') {
      const cause = `no target of ${name} passes its health check`;
      if (old.Protocol === next.Protocol) throw new CloudError(`${fact}, because ${cause}`);
      // The Service has left the old protocol, and an NLB with no healthy target uses them all.
      const message = `${cause}, so every Node gets the traffic of port ${wanted.port}, dead or not`;
      sync.call.warn({ reason: 'TargetsUnhealthy', message });
      return this.#waiting.delete(next.TargetGroupName);
    }
    sync.cannotApply('WaitingForTargets', `${fact} until the targets of ${name} are healthy`);
    sync.recheckAfterMs = AWAIT_HEALTH_MS;
    return false;
  }

  async #listen(
    wanted: NetworkListener,
    actual: Listener | undefined,
    targetGroup: TargetGroup,
    { actual: { LoadBalancerArn: loadBalancerArn } }: Means,
  ): Promise<Listener> {
    const { sync, model } = this;
    const goal = {
      loadBalancerArn,
      listener: wanted,
      targetGroup,
      tags: creationTags(sync, model),
    };
    const step = diffListener(model, goal, actual);
    try {
      const made = step && (await sync.apply(step)).reply?.Listeners?.[0];
      const listener = { ...(actual ?? made), Port: wanted.port };
      this.#routes.set(wanted.port, { listener, group: targetGroup });
      return listener;
    } catch (error) {
      // A certificate that AWS refuses must not keep the port on a node port that is gone.
      const isStranded = actual && !isLive(model, this.#routes.get(wanted.port)?.group);
      if (isStranded && isRefusal(error)) {
        if (await sync.succeeds(() => sync.apply(forwardStep(model.name, actual, targetGroup))))
          this.#routes.set(wanted.port, { listener: actual, group: targetGroup });
      }
      throw error;
    }
  }
}
