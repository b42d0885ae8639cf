import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Client } from '../client/client.js';
import { Namespace } from '../kinds/core.js';
import { type AuditEntry, readAuditLog } from './audit.js';
import { runCleanUps } from './clean-ups.js';
import { connect, type Connected } from './connect.js';
import { ADMIN, ControlPlaneFiles, type Users } from './control-plane-files.js';
import { type Restore, startEtcd } from './etcd.js';
import { freePort } from './free-port.js';
import { type RunningProcess, startProcess } from './process.js';
import { findProgram } from './programs.js';

const START_TIMEOUT_MS = 180_000;

/** Adds something to a cluster that has started, and ends it with `onStop`. */
export type ClusterAddOn = (cluster: TestCluster) => Promise<unknown>;

/** What `startCluster` takes. */
export interface ClusterOptions {
  /** What runs in it from the start, such as `workloads` of `@outtree/kcm/testing`. */
  readonly with?: readonly ClusterAddOn[];
  /** The path of another kube-apiserver, such as an older release's. */
  readonly apiServer?: string;
  /** Added to kube-apiserver's, such as `--feature-gates=...`. */
  readonly apiServerFlags?: readonly string[];
  /** Refuse a pod whose ServiceAccount is missing. It is off unless given, as nothing makes one. */
  readonly serviceAccountAdmission?: boolean;
  /** Further users, each with its groups. They have no rights until a test binds a role. */
  readonly users?: Users;
  /** Record every request but the administrator's, for `auditLog`. */
  readonly audit?: boolean;
}

/** Real etcd and kube-apiserver on loopback, with RBAC. No controller, scheduler or kubelet runs unless it is added. */
export interface TestCluster {
  readonly url: string;
  readonly etcdUrl: string;
  /** The administrator's. */
  readonly kubeconfig: string;
  readonly client: Client;
  /** A temporary folder that `stop` removes. */
  readonly folder: string;
  /** The certificates that verify the API server. */
  readonly caFile: string;
  readonly serviceAccountKeyFile: string;
  tokenOf(user: string): string;
  /** `system:kube-controller-manager` and `system:kube-scheduler` exist, with the stock roles. */
  kubeconfigFor(user: string, server?: string): string;
  /** Creates a namespace with a new name. */
  createNamespace(prefix?: string): Promise<string>;
  /** Runs real kubectl as the administrator, and resolves to what it printed. */
  kubectl(...args: string[]): Promise<string>;
  auditLog(): Promise<AuditEntry[]>;
  /** Starts the real kube-scheduler. */
  startScheduler(): Promise<void>;
  /** Kills the API server, and starts it again on the same port once `whileDown` is done. */
  restartApiServer(whileDown?: () => Promise<unknown>): Promise<void>;
  /** Runs when the cluster stops, before its servers do. */
  onStop(cleanUp: () => unknown): void;
  stop(): Promise<void>;
}

/** A cluster whose servers no other test will use. */
export interface OwnCluster extends TestCluster {
  /**
   * Backs etcd up, and gives a function that restores it, revision and all. Both restart the servers,
   * but `keepApiServer` leaves that one running through the restore, as an operator should not.
   */
  backUp(): Promise<
    (options?: Parameters<Restore>[0] & { readonly keepApiServer?: boolean }) => Promise<void>
  >;
  /** Starts a second API server, which reaches etcd at `etcdUrl`. */
  addApiServer(etcdUrl: string): Promise<Pick<TestCluster, 'url' | 'stop'>>;
}

/** Starts a cluster, after installing its programs if they are missing. */
export async function startCluster(options: ClusterOptions = {}): Promise<OwnCluster> {
  const etcd = await findProgram('etcd');
  const apiServer = options.apiServer ?? (await findProgram('kube-apiserver'));
  const files = new ControlPlaneFiles(mkdtempSync(join(tmpdir(), 'outtree-')), options.users);
  const removeFolder = (): void =>
    rmSync(files.folder, { recursive: true, force: true, maxRetries: 3 });
  const cleanUps: (() => unknown)[] = [removeFolder, () => process.off('exit', removeFolder)];
  process.on('exit', removeFolder);
  const stop = (): Promise<void> => runCleanUps(cleanUps);
  const launch = (program: string, name: string, args: readonly string[]): RunningProcess => {
    const child = startProcess(program, args, { logFile: join(files.folder, `${name}.log`) });
    cleanUps.push(() => child.stop());
    return child;
  };

  const url = `https://127.0.0.1:${await freePort()}`;
  const kubeconfigFor = (user: string, server = url): string =>
    files.kubeconfig(server, files.tokenOf(user));
  const kubeconfig = kubeconfigFor(ADMIN);
  let admin: Connected | undefined;
  let server: RunningProcess;

  const startApiServer = async (etcdUrl: string): Promise<Client> => {
    server = launch(apiServer, 'kube-apiserver', apiServerFlags(url, etcdUrl, files, options));
    await server.waitFor(
      'it serves',
      () => existsSync(files.caFile) && server.output().includes('Serving securely'),
      { timeoutMs: START_TIMEOUT_MS },
    );
    const { client } = (admin ??= await connect(kubeconfig));
    await server.waitFor('it is ready', () => isReady(url, files.caFile), {
      timeoutMs: START_TIMEOUT_MS,
    });
    return client;
  };

  try {
    const store = await startEtcd((args) => launch(etcd, 'etcd', args), files.folder);
    const etcdUrl = store.url;
    const withoutApiServer = async <T>(work: () => Promise<T>): Promise<T> => {
      await server.stop();
      const result = await work();
      await startApiServer(etcdUrl);
      return result;
    };
    cleanUps.push(() => admin?.close());
    const client = await startApiServer(etcdUrl);
    const cluster: OwnCluster = {
      url,
      etcdUrl,
      kubeconfig,
      client,
      folder: files.folder,
      caFile: files.caFile,
      serviceAccountKeyFile: files.serviceAccountKeyFile,
      tokenOf: (user) => files.tokenOf(user),
      kubeconfigFor,
      createNamespace: async (prefix = 'test') =>
        (await client.create(Namespace, { metadata: { generateName: `${prefix}-` } })).metadata
          .name,
      async kubectl(...args) {
        const own = [`--kubeconfig=${kubeconfig}`, `--cache-dir=${join(files.folder, 'kubectl')}`];
        return (
          await promisify(execFile)(await findProgram('kubectl'), [...own, ...args], {
            maxBuffer: 2 ** 28,
          })
        ).stdout;
      },
      auditLog: () => readAuditLog(files.auditLog),
      async startScheduler() {
        const args = [
          `--kubeconfig=${kubeconfigFor('system:kube-scheduler')}`,
          '--leader-elect=false',
          '--secure-port=0',
        ];
        launch(await findProgram('kube-scheduler'), 'kube-scheduler', args);
      },
      async restartApiServer(whileDown) {
        await withoutApiServer(async () => whileDown?.());
      },
      async backUp() {
        const restore = await withoutApiServer(() => store.backUp());
        return ({ keepApiServer, ...how } = {}) =>
          keepApiServer ? restore(how) : withoutApiServer(() => restore(how));
      },
      async addApiServer(wayToEtcd) {
        const second = `https://127.0.0.1:${await freePort()}`;
        const flags = apiServerFlags(second, wayToEtcd, files, options);
        const child = launch(apiServer, 'kube-apiserver-2', flags);
        await child.waitFor('it is ready', () => isReady(second, files.caFile), {
          timeoutMs: START_TIMEOUT_MS,
        });
        return { url: second, stop: () => child.stop().then(() => undefined) };
      },
      onStop: (cleanUp) => void cleanUps.push(cleanUp),
      stop,
    };
    for (const add of options.with ?? []) await add(cluster);
    return cluster;
  } catch (error) {
    await stop();
    throw error;
  }
}

function apiServerFlags(
  url: string,
  etcdUrl: string,
  files: ControlPlaneFiles,
  options: ClusterOptions,
): string[] {
  const { apiServerFlags: extra = [] } = options;
  const hasRange = extra.some((arg) => arg.startsWith('--service-cluster-ip-range'));
  return [
    ...files.apiServerFlags,
    `--etcd-servers=${etcdUrl}`,
    `--secure-port=${new URL(url).port}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    '--authorization-mode=RBAC',
    '--allow-privileged',
    ...(hasRange ? [] : ['--service-cluster-ip-range=10.96.0.0/16']),
    ...(options.serviceAccountAdmission ? [] : ['--disable-admission-plugins=ServiceAccount']),
    ...(options.audit ? [`--audit-log-path=${files.auditLog}`] : []),
    ...extra,
  ];
}

async function isReady(url: string, caFile: string): Promise<boolean> {
  const request = get(`${url}/readyz`, { ca: readFileSync(caFile), agent: false });
  const [response] = (await once(request, 'response').catch(() => [])) as IncomingMessage[];
  return response?.resume().statusCode === 200;
}
