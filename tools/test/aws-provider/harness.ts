import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { rootCertificates } from 'node:tls';
import { awsProvider } from '@outtree/aws-provider';
import {
  type CallOptions,
  type CloudChange,
  type CloudProvider,
  type CloudWarning,
  createCall,
  type ProviderEnvironment,
} from '@outtree/cloud-provider-api';
import { afterAll, afterEach, beforeAll, beforeEach, vi } from 'vitest';
import {
  type AwsCluster,
  type ClusterOptions,
  type GlobalKeys,
  type InstanceOptions,
  startAws,
  type TestAws,
} from '../../src/aws/index.js';

/** A call that keeps what the provider reports through it. */
export function recordingCall(options: Partial<CallOptions> = {}) {
  const changes: CloudChange[] = [];
  const warnings: CloudWarning[] = [];
  const call = createCall({
    signal: new AbortController().signal,
    onChange: (change) => changes.push(change),
    onWarning: (warning) => warnings.push(warning),
    ...options,
  });
  return { ...call, changes, warnings };
}

interface Options extends ClusterOptions {
  /** The provider's waits are cut to this. */
  readonly longestSleepMs?: number;
}

/** One moto for the file, and for each test an empty account with one cluster in it. */
export function useAws({ longestSleepMs = 100, ...options }: Options = {}) {
  let bundle: string;
  const started: CloudProvider[] = [];
  const world = {
    aws: undefined as unknown as TestAws,
    cluster: undefined as unknown as AwsCluster,
    logged: [] as string[],
    /** Added to the provider's clock. */
    skippedMs: 0,

    /** For a test of what needs a right that upstream's policy or kOps's lacks. */
    useOurPolicy: () => void (world.aws.settings.policy = 'outtree'),

    /** A new provider, as after a restart. */
    async start(keys?: GlobalKeys, environment?: Partial<ProviderEnvironment>) {
      const log = (message: string) => void world.logged.push(message);
      const provider = await awsProvider.create(
        {
          config: { path: 'cloud.conf', text: world.aws.cloudConfig(world.cluster, keys) },
          clusterName: 'kubernetes',
          log: { info: log, warn: log },
          clock: {
            now: () => Date.now() + world.skippedMs,
            sleep: (ms, signal) => sleep(Math.min(ms, longestSleepMs), undefined, { signal }),
          },
          ...environment,
        },
        recordingCall(),
      );
      started.push(provider);
      return provider as Required<CloudProvider>;
    },

    async launchNodes(count: number, options?: InstanceOptions) {
      const nodes = [];
      while (nodes.length < count) nodes.push((await world.cluster.launchInstance(options)).node);
      return nodes;
    },

    async createGroup(GroupName: string, tags: Readonly<Record<string, string>> = {}) {
      const Tags = Object.entries({ Name: GroupName, ...tags }).map(([Key, Value]) => ({
        Key,
        Value,
      }));
      const { GroupId } = await world.aws.ec2.createSecurityGroup({
        GroupName,
        Description: GroupName,
        VpcId: world.cluster.vpcId,
        TagSpecifications: [{ ResourceType: 'security-group', Tags }],
      });
      return GroupId!;
    },

    async addSubnet(name: string, zone: string, CidrBlock: string) {
      const tags = { Name: name, 'kubernetes.io/role/elb': '1', ...world.cluster.clusterTag };
      const { Subnet } = await world.aws.ec2.createSubnet({
        VpcId: world.cluster.vpcId,
        AvailabilityZone: zone,
        CidrBlock,
        TagSpecifications: [
          {
            ResourceType: 'subnet',
            Tags: Object.entries(tags).map(([Key, Value]) => ({ Key, Value })),
          },
        ],
      });
      const SubnetId = Subnet!.SubnetId!;
      await world.aws.ec2.associateRouteTable({
        SubnetId,
        RouteTableId: world.cluster.publicRouteTableId,
      });
      return SubnetId;
    },

    async createPrefixList(MaxEntries = 1) {
      const list = { PrefixListName: 'offices', AddressFamily: 'IPv4', MaxEntries };
      return (await world.aws.ec2.createManagedPrefixList(list)).PrefixList!.PrefixListId!;
    },

    /** A group's rules as sorted `protocol port source` lines, with groups shown by name. */
    async rules(name = 'nodes') {
      const { securityGroups } = await world.aws.inventory();
      const { rules } = securityGroups.find((group) => group.name === name)!;
      return rules
        .map(({ protocol, fromPort, source }) =>
          protocol === '-1' ? `all ${source}` : `${protocol} ${fromPort ?? ''} ${source}`,
        )
        .sort();
    },

    count: (action: string) => world.aws.calls.filter((call) => call.action === action).length,
    mutations: () => world.aws.mutations().map((call) => call.action),
  };

  beforeAll(async () => {
    world.aws = await startAws();
    // Parsing the system's authorities would cost each new provider more than a sync does.
    const folder = mkdtempSync(join(tmpdir(), 'outtree-'));
    bundle = join(folder, 'ca.pem');
    writeFileSync(bundle, rootCertificates[0]!);
    return () => rmSync(folder, { recursive: true });
  });
  beforeEach(async () => {
    for (const [name, value] of Object.entries(world.aws.env)) vi.stubEnv(name, value);
    vi.stubEnv('AWS_CA_BUNDLE', bundle);
    await world.aws.reset();
    world.cluster = await world.aws.createCluster(options);
    world.logged = [];
    world.skippedMs = 0;
  });
  afterEach(() => {
    for (const provider of started.splice(0)) provider.close?.();
    vi.unstubAllEnvs();
  });
  afterAll(() => world.aws.stop());
  return world;
}
