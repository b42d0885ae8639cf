import { devNull } from 'node:os';
import { freePort, type RunningProcess, startProcess } from '@outtree/controller-framework/testing';
import { findMoto } from '../programs.js';
import { loadModels, modelConstraints } from './api-model.js';
import {
  ADMIN_ACCESS_KEY,
  type AwsClients,
  createClients,
  destroyClients,
  REGION,
  SECRET_KEY,
  SUBJECT_ACCESS_KEY,
} from './clients.js';
import { cloudConfig, type GlobalKeys } from './cloud-config.js';
import { type AwsCluster, type ClusterOptions, createCluster } from './cluster.js';
import { Faults } from './faults/faults.js';
import { laggingReads } from './faults/lag.js';
import { emptyAccount } from './gaps/account.js';
import { closeGaps } from './gaps/index.js';
import { enforcePolicy } from './iam/index.js';
import { isBeyondShippedPolicies } from './iam/shipped-policies.js';
import { type Inventory, takeInventory } from './inventory/index.js';
import { ACCOUNT_HEADER, chain, iamAction, type Layer, type Send } from './protocol.js';
import { forwardTo, type RecordedCall, recordInto, replyWithErrors, startProxy } from './proxy.js';
import { ReadCache } from './read-cache.js';
import { type AccountSettings, defaultSettings } from './settings.js';

/** One AWS account on loopback. The calls of its own clients get no faults and are not recorded. */
export interface TestAws extends AwsClients {
  /** EC2, both ELB APIs, KMS and STS. */
  readonly url: string;
  /** For the program under test. It keeps the SDK away from real keys and real endpoints. */
  readonly env: Readonly<Record<string, string>>;
  /** In order of arrival. */
  readonly calls: readonly RecordedCall[];
  readonly faults: Faults;
  readonly settings: AccountSettings;
  /** The mutating calls, refused ones included. */
  mutations(): RecordedCall[];
  clearCalls(): void;
  createCluster(options?: ClusterOptions): Promise<AwsCluster>;
  /** Read alike by ccm and by the AWS provider of Kubernetes 1.25. */
  cloudConfig(cluster: AwsCluster, extra?: GlobalKeys): string;
  inventory(): Promise<Inventory>;
  /** Empties the account, and forgets calls, faults and settings. */
  reset(): Promise<void>;
  /** Fails if our provider made a call that deploy/iam does not allow. */
  stop(): Promise<void>;
}

const OFFLINE = {
  AWS_ACCESS_KEY_ID: SUBJECT_ACCESS_KEY,
  AWS_SECRET_ACCESS_KEY: SECRET_KEY,
  AWS_SESSION_TOKEN: '',
  AWS_CONFIG_FILE: devNull,
  AWS_SHARED_CREDENTIALS_FILE: devNull,
  AWS_EC2_METADATA_DISABLED: 'true',
};

// The SDK is pinned, so its notice about later versions is only noise.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

/** Starts moto behind a proxy that closes its gaps, records calls and injects faults. */
export async function startAws(host = '127.0.0.1'): Promise<TestAws> {
  const settings = defaultSettings();
  const models = await loadModels();
  const { server, url: motoUrl } = await startMoto();
  const moto = createClients(motoUrl, ADMIN_ACCESS_KEY);
  const calls: RecordedCall[] = [];
  const faults = new Faults();
  const newLayers = (): Layer[] => {
    const account = emptyAccount(moto, settings);
    const lag = laggingReads(account, () => faults.lagMs);
    return [enforcePolicy(account), modelConstraints(models), ...closeGaps(account, lag)];
  };
  let gaps = newLayers();
  const cache = new ReadCache();
  const unlisted = new Set<string>();

  const proxy = await startProxy((request) => {
    if (isBeyondShippedPolicies(request)) unlisted.add(iamAction(request));
    const observers =
      request.accessKey === ADMIN_ACCESS_KEY
        ? []
        : [recordInto(calls), replyWithErrors, ...faults.layers];
    // What the gaps' layers remember is of the one account.
    const serve: Send = (each) =>
      chain([...(each.headers[ACCOUNT_HEADER] ? [] : gaps), cache.layer], forwardTo(motoUrl))(each);
    return chain([...observers, replyWithErrors], serve)(request);
  }, host);
  const clients = createClients(proxy.url, ADMIN_ACCESS_KEY);

  return {
    ...clients,
    url: proxy.url,
    env: { ...OFFLINE, AWS_REGION: REGION, AWS_ENDPOINT_URL: proxy.url },
    calls,
    faults,
    settings,
    mutations: () => calls.filter((call) => call.mutating),
    clearCalls: () => void calls.splice(0),
    async createCluster(options) {
      const cluster = await createCluster(clients.ec2, options);
      settings.policyClusters = [...new Set([...settings.policyClusters, cluster.clusterId])];
      return cluster;
    },
    cloudConfig: (cluster, extra) => cloudConfig(proxy.url, cluster, extra),
    inventory: () => takeInventory(clients),
    async reset() {
      const response = await fetch(`${motoUrl}/moto-api/reset`, { method: 'POST' });
      if (!response.ok) throw new Error(`moto answered a reset with ${response.status}`);
      gaps = newLayers();
      cache.clear();
      Object.assign(settings, defaultSettings());
      faults.clear();
      calls.length = 0;
    },
    async stop() {
      destroyClients(clients);
      destroyClients(moto);
      await proxy.close();
      await server.stop();
      // A denial would not do, as the provider goes on without an optional action.
      if (unlisted.size > 0) throw new Error(`deploy/iam lacks ${[...unlisted].join(', ')}`);
    },
  };
}

async function startMoto(): Promise<{ server: RunningProcess; url: string }> {
  const [program, port] = [await findMoto(), await freePort()];
  const server = startProcess(program, ['--host', '127.0.0.1', '--port', String(port)], {
    env: { ...OFFLINE, MOTO_EC2_LOAD_DEFAULT_AMIS: 'false' },
  });
  await server.waitFor('it listens', () => server.output().includes('Running on'));
  return { server, url: `http://127.0.0.1:${port}` };
}
