import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Kind,
  type KubeObject,
  mapConcurrently,
  type Store,
  type Whole,
} from '@outtree/controller-framework';
import { Lease, ServiceAccount } from '@outtree/controller-framework/kinds';
import {
  type AuditEntry,
  freePort,
  isWrite,
  Kubelets,
  type RunningProcess,
  startCluster,
  startProcess,
  type TestCluster,
} from '@outtree/controller-framework/testing';
import { follow } from '../follow.js';
import { type Implementation, kcmCommand } from '../managers.js';
import { type Figures, secondsSince, type Size, upTo } from './benchmark.js';
import { usageOf } from './usage.js';

export const PATIENCE = { timeoutMs: 3_600_000 };
export const MANAGER_LEASE = { namespace: 'kube-system', name: 'kube-controller-manager' };
const QUIET_MS = 5000;

export const zoneName = (zone: number): string => `zone-${zone}`;
const nodeName = (node: number): string => `node-${node}`;

/** Without `zones`, the Nodes are in none. */
type Layout = Size & { readonly zones?: number };

/** A fresh cluster with its Nodes, and the means to watch a manager work on it. */
export class Rig {
  readonly kubelets: Kubelets;

  private constructor(
    readonly cluster: TestCluster,
    private readonly size: Layout,
  ) {
    this.kubelets = new Kubelets(cluster);
  }

  static async use<T>(size: Layout, work: (rig: Rig) => Promise<T>): Promise<T> {
    const rig = new Rig(await startCluster({ audit: true, serviceAccountAdmission: true }), size);
    try {
      const { nodes, zones } = size;
      await mapConcurrently(upTo(nodes), 32, (node) =>
        rig.kubelets.addNode(nodeName(node), {
          labels: zones ? { 'topology.kubernetes.io/zone': zoneName(node % zones) } : {},
        }),
      );
      return await work(rig);
    } finally {
      await rig.cluster.stop();
    }
  }

  nodesIn(zone: number): string[] {
    const { nodes, zones = 1 } = this.size;
    return upTo(nodes)
      .filter((node) => node % zones === zone)
      .map(nodeName);
  }

  /** With every default controller, leader election and HTTPS, as in a real cluster. */
  async startManager(
    implementation: Implementation,
    flags: readonly string[] = [],
  ): Promise<RunningProcess> {
    const { qps } = this.size;
    const rate = qps > 0 ? [`--kube-api-qps=${qps}`, `--kube-api-burst=${qps}`] : [];
    const serving = [`--secure-port=${await freePort()}`, '--bind-address=127.0.0.1'];
    const { program, args } = await kcmCommand(implementation, this.cluster, [
      ...rate,
      ...serving,
      ...flags,
    ]);
    const manager = startProcess(program, args);
    this.cluster.onStop(() => manager.stop());
    return manager;
  }

  /** A store that follows a kind, so that waiting costs the API server no polling. */
  follow<T extends KubeObject>(kind: Kind<T>): Promise<Store<Whole<T>>> {
    return follow(this.cluster, kind);
  }

  /** The seconds from `trigger` until a namespace made just after it has its ServiceAccount. */
  async timeToReconcile<T>(trigger: () => Promise<T>): Promise<{ seconds: number; result: T }> {
    const accounts = await this.follow(ServiceAccount);
    const startedAt = performance.now();
    const result = await trigger();
    const namespace = await this.cluster.createNamespace('probe');
    await until(accounts, () => accounts.get({ namespace, name: 'default' }));
    return { seconds: secondsSince(startedAt), result };
  }

  /** Resolves to a list that gains the time of each renewal of the managers' Lease. */
  async leaseRenewals(): Promise<readonly number[]> {
    const times: number[] = [];
    const leases = await follow(this.cluster, Lease, { namespace: MANAGER_LEASE.namespace });
    leases.subscribe((_before, lease) => {
      if (lease?.metadata.name === MANAGER_LEASE.name)
        times.push(Date.parse(lease.spec.renewTime ?? '') - performance.timeOrigin);
    });
    return times;
  }

  /** Resolves to a function that gives what the manager has cost since, the API server included. */
  async meter(manager: RunningProcess): Promise<() => Promise<Figures>> {
    const read = async (): Promise<Figures> => ({
      'CPU for that (s)': usageOf(manager).cpuSeconds,
      "The API server's CPU for that (s)": await this.serverCpuSeconds(),
      'API writes for that': (await this.#managerWrites()).length,
    });
    const before = await read();
    return async () =>
      Object.fromEntries(
        Object.entries(await read()).map(([name, now]) => [name, now - (before[name] ?? NaN)]),
      );
  }

  /** Waits until the manager has done what a new cluster asks of it, and writes only its Lease. */
  async untilQuiet(): Promise<void> {
    for (let [before, now] = [-1, 0]; before < now;) {
      await sleep(QUIET_MS);
      const writes = await this.#managerWrites();
      [before, now] = [now, writes.filter(({ resource }) => resource !== 'leases').length];
    }
  }

  async serverCpuSeconds(): Promise<number> {
    const metrics = await this.cluster.kubectl('get', '--raw=/metrics');
    return Number(/^process_cpu_seconds_total (\S+)/m.exec(metrics)?.[1]);
  }

  async #managerWrites(): Promise<AuditEntry[]> {
    return (await this.cluster.auditLog()).filter(
      (entry) => isWrite(entry) && entry.userAgent.startsWith('kube-controller-manager'),
    );
  }
}

/** Resolves at the very change after which the test holds. */
export function until(store: Store<KubeObject>, test: () => unknown): Promise<void> {
  return new Promise((resolve) => {
    const check = (): void => {
      if (!test()) return;
      unsubscribe();
      resolve();
    };
    const unsubscribe = store.subscribe(check);
    check();
  });
}
