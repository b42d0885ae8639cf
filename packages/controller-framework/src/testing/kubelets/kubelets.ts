import type { Store } from '../../cache/store.js';
import type { Client } from '../../client/client.js';
import { Node, Pod } from '../../kinds/core.js';
import type { Whole } from '../../kinds/kind.js';
import type { PodCondition } from '../../kinds/parts.js';
import { defineController } from '../../manager/controller.js';
import type { Context } from '../../runtime/context.js';
import type { Loop } from '../../runtime/loop.js';
import { requeueAfter } from '../../runtime/outcome.js';
import { reconcile } from '../../runtime/reconcile.js';
import { Cidr, type IpFamily } from '../../values/cidr.js';
import { findCondition } from '../../values/condition.js';
import { isDeleting, keyOf } from '../../values/object.js';
import type { TestCluster } from '../cluster.js';
import { type InProcess, runControllers } from '../run-controllers.js';
import { newNode, type NodeOptions, type NodeState, renewLease, reportStatus } from './nodes.js';
import { fits } from './placement.js';
import { hasEnded, type PodState, podStatusFor, withOwnReadiness } from './pod-status.js';

const POD_RANGES = { IPv4: Cidr.parse('10.128.0.0/9'), IPv6: Cidr.parse('fd00:10:244::/64') };
const KILLED_BY_SIGTERM = { exitCode: 143 };
/** A real kubelet tries a refused heartbeat again at least this often. */
const LONGEST_RETRY_MS = 7000;

/** How all the nodes of one `Kubelets` behave. */
export interface KubeletOptions {
  /** Also bind new pods to the nodes, in turn, so that no scheduler is needed. True unless given. */
  readonly schedule?: boolean;
  /** How often each node renews its Lease: every 10 s unless given, and never for 0. */
  readonly heartbeatMs?: number;
  /** The families of each pod's addresses. IPv4 unless given. */
  readonly ipFamilies?: readonly IpFamily[];
}

/** Decides what becomes of a pod. `undefined` leaves it to earlier rules, and then to `ready`. */
export type PodRule = (pod: Pod) => PodState | undefined;

/** Simulated kubelets: they register Nodes, renew Leases, report pod status and finish deletions. */
export class Kubelets {
  readonly #client: Client;
  readonly #options: KubeletOptions;
  readonly #states = new Map<string, NodeState>();
  readonly #muted = new Set<string>();
  /** The Ready condition that was last reported, by the pod's UID. */
  readonly #readiness = new Map<string, PodCondition | undefined>();
  readonly #rules: PodRule[] = [];
  readonly #running: InProcess;
  #refresh: (() => void) | undefined;
  #placed = 0;
  #addresses = 1n;

  constructor(
    cluster: Pick<TestCluster, 'kubeconfig' | 'client' | 'onStop'>,
    options: KubeletOptions = {},
  ) {
    this.#client = cluster.client;
    this.#options = options;
    const controller = defineController({
      name: 'kubelets',
      setup: ({ cache }) => this.#loops(cache.of(Node), cache.of(Pod)),
    });
    this.#running = runControllers(cluster, [controller]);
  }

  /** Registers a Ready node. */
  addNode(name: string, options: NodeOptions = {}): Promise<Whole<Node>> {
    this.#states.set(name, 'ready');
    this.#muted.delete(name);
    return this.#client.create(Node, newNode(name, options, Date.now()));
  }

  setNodeState(name: string, state: NodeState): void {
    this.#states.set(name, state);
    this.#refresh?.();
  }

  /** Without heartbeats a node sends no Lease and no Node status, but still looks after its pods. */
  setHeartbeats(name: string, sent: boolean): void {
    if (sent) this.#muted.delete(name);
    else this.#muted.add(name);
    this.#refresh?.();
  }

  /** Adds a rule that wins over earlier ones, and applies it to the pods that exist too. */
  setPods(rule: PodRule): void {
    this.#rules.unshift(rule);
    this.#refresh?.();
  }

  async stop(): Promise<void> {
    await this.#running.stop();
  }

  #loops(nodes: Store<Whole<Node>>, pods: Store<Whole<Pod>>): Loop[] {
    const { heartbeatMs = 10_000 } = this.#options;
    const byNode = pods.index(({ spec }) => spec.nodeName ?? '');
    const retry = { initialMs: 5, maxMs: Math.min(heartbeatMs || Infinity, LONGEST_RETRY_MS) };
    pods.subscribe((before, after) => {
      if (before && !after) this.#readiness.delete(before.metadata.uid);
    });
    const nodeStatus = reconcile(nodes)
      .named('node-status')
      .backoff(retry)
      .with(async (node, { client, clock }) => {
        const { name } = node.metadata;
        if (this.#isHeard(name)) await reportStatus(client, node, this.#stateOf(name), clock.now());
      });
    const heartbeats = reconcile(nodes)
      .named('heartbeats')
      .backoff(retry)
      .when(() => false)
      .with(async (node, { client, clock }) => {
        if (heartbeatMs === 0) return undefined;
        if (this.#isHeard(node.metadata.name)) await renewLease(client, node, clock.now());
        // Each node has its own phase, as real ones do.
        const phase = parseInt(node.metadata.uid.slice(0, 8), 16);
        return requeueAfter(heartbeatMs - ((clock.now() + phase) % heartbeatMs));
      });
    const podStatus = reconcile(pods)
      .named('pods')
      .workers(32)
      .watches(nodes, () => byNode.get('').map(keyOf))
      .with((pod, context) =>
        pod.spec.nodeName ? this.#runPod(pod, context) : this.#place(pod, nodes, context),
      );
    this.#refresh = () => {
      for (const key of nodes.keys()) nodeStatus.add(key);
      for (const key of pods.keys()) podStatus.add(key);
    };
    return [nodeStatus, heartbeats, podStatus];
  }

  #stateOf(nodeName = ''): NodeState {
    return this.#states.get(nodeName) ?? 'silent';
  }

  #isHeard(nodeName: string): boolean {
    return this.#stateOf(nodeName) !== 'silent' && !this.#muted.has(nodeName);
  }

  #ruleFor(pod: Pod): PodState {
    return (
      this.#rules.reduce<PodState | undefined>((state, rule) => state ?? rule(pod), undefined) ??
      'ready'
    );
  }

  async #place(pod: Pod, nodes: Store<Whole<Node>>, { client }: Context): Promise<void> {
    if (this.#options.schedule === false || isDeleting(pod) || pod.spec.schedulingGates?.length)
      return;
    const all = nodes.list();
    const start = this.#placed++ % all.length;
    const node = [...all.slice(start), ...all.slice(0, start)].find(
      (each) => this.#stateOf(each.metadata.name) === 'ready' && fits(pod, each),
    );
    if (!node) return;
    const { name, uid } = pod.metadata;
    const binding = {
      apiVersion: 'v1',
      kind: 'Binding',
      metadata: { name, uid },
      target: { kind: 'Node', name: node.metadata.name },
    };
    await client.writeSubresource('POST', Pod, pod.metadata, 'binding', binding);
  }

  async #runPod(pod: Whole<Pod>, { client, clock }: Context): Promise<void> {
    const wanted = this.#ruleFor(pod);
    if (wanted === 'ignored' || this.#stateOf(pod.spec.nodeName) === 'silent') return;
    if (!hasEnded(pod)) {
      const ips = pod.status.podIPs?.map(({ ip }) => ip) ?? this.#newAddresses();
      const state = isDeleting(pod) ? KILLED_BY_SIGTERM : wanted;
      const status = withOwnReadiness(
        podStatusFor(pod, state, ips, clock.now()),
        pod.status,
        this.#readiness.get(pod.metadata.uid),
      );
      this.#readiness.set(pod.metadata.uid, findCondition(status.conditions, 'Ready'));
      await client.updateStatus(Pod, pod, status);
    }
    // A delete that was cut off can leave a pod with no grace period and no finalizer.
    const { deletionGracePeriodSeconds, finalizers } = pod.metadata;
    if (isDeleting(pod) && (deletionGracePeriodSeconds !== 0 || !finalizers?.length))
      await client.delete(Pod, pod, { gracePeriodSeconds: 0 });
  }

  #newAddresses(): string[] {
    const offset = ++this.#addresses;
    return (this.#options.ipFamilies ?? ['IPv4']).map(
      (family) =>
        new Cidr(family, POD_RANGES[family].first + offset, POD_RANGES[family].bits).address,
    );
  }
}
