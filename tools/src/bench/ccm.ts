import { setTimeout as sleep } from 'node:timers/promises';
import { Taints } from '@outtree/cloud-provider-api';
import { mapConcurrently } from '@outtree/controller-framework';
import { Node, Service } from '@outtree/controller-framework/kinds';
import {
  Kubelets,
  type RunningProcess,
  startCluster,
  startProcess,
  type TestCluster,
  waitFor,
} from '@outtree/controller-framework/testing';
import { CCM_USER, startCloud, type TestCloud } from '../cloud.js';
import { ccmCommand } from '../managers.js';
import { prefixed } from '../parity/fixtures/load-balancers.js';
import {
  type Benchmark,
  type Figures,
  secondsFor,
  separately,
  type Size,
  type Subject,
  upTo,
} from './benchmark.js';
import { PATIENCE } from './rig.js';
import { usageOf } from './usage.js';

const QUIET_MS = 5000;

type Activity = 'calls' | 'writes';

interface CloudRig {
  readonly cluster: TestCluster;
  readonly cloud: TestCloud;
  readonly start: (controllers: string, ...flags: string[]) => Promise<RunningProcess>;
  /** The calls that AWS gets from `trigger` until it has had no call, or no write, for a while. */
  readonly callsFor: (trigger: () => Promise<unknown>, awaited: Activity) => Promise<number>;
}

async function useCloud(
  subject: Subject,
  work: (rig: CloudRig) => Promise<Figures>,
): Promise<Figures> {
  const cluster = await startCluster({ users: { [CCM_USER]: [] } });
  try {
    const cloud = await startCloud(cluster, new Kubelets(cluster, { heartbeatMs: 0 }));
    const { calls } = cloud.aws;
    return await work({
      cluster,
      cloud,
      async start(controllers, ...flags) {
        const { program, args, env } = await ccmCommand(
          subject === 'ours' ? 'ours' : 'upstream',
          cluster,
          cloud,
          [`--controllers=${controllers}`, '--leader-elect=false', ...flags],
        );
        const manager = startProcess(program, args, { env });
        cluster.onStop(() => manager.stop());
        return manager;
      },
      async callsFor(trigger, awaited) {
        const watched = (): typeof calls => (awaited === 'writes' ? cloud.aws.mutations() : calls);
        cloud.aws.clearCalls();
        await trigger();
        await waitFor('a call', () => watched().length, PATIENCE);
        for (let seen = 0; seen < watched().length || watched().some(({ status }) => !status);) {
          seen = watched().length;
          await sleep(QUIET_MS);
        }
        return calls.length;
      },
    });
  } finally {
    await cluster.stop();
  }
}

function costOf(manager: RunningProcess): Figures {
  const { cpuSeconds, peakMiB } = usageOf(manager);
  return { 'CPU (s)': cpuSeconds, 'Peak resident memory (MiB)': peakMiB };
}

async function prepare(cloud: TestCloud, { nodes, services }: Size, rulesEach = 1): Promise<void> {
  cloud.aws.settings.networkLoadBalancers = services;
  // Each Service needs rules in the Nodes' group, which has the default quota.
  cloud.configure({
    DisableSecurityGroupIngress: services * rulesEach > cloud.aws.settings.rulesPerGroup - 5,
  });
  for (const number of upTo(nodes)) await cloud.addMachine(`node-${number}`);
}

async function createServices({ client }: TestCluster, count: number, type: string): Promise<void> {
  await mapConcurrently(upTo(count), 8, (number) =>
    client.create(Service, {
      metadata: { namespace: 'default', name: `web-${number}`, annotations: prefixed({ type }) },
      spec: { type: 'LoadBalancer', ports: [{ port: 80 }] },
    }),
  );
  await waitFor(
    'every hostname',
    async () =>
      (await client.list(Service)).filter(({ status }) => status.loadBalancer?.ingress).length ===
      count,
    PATIENCE,
  );
}

function loadBalancerCalls(type: 'classic' | 'nlb'): Benchmark {
  return {
    summary: `AWS calls for ${type === 'nlb' ? 'NLBs' : 'classic ELBs'}`,
    subjects: ['upstream', 'ours'],
    size: { nodes: 10 },
    stage: separately((subject, size) =>
      useCloud(subject, async ({ cluster, cloud, start, callsFor }) => {
        await prepare(cloud, size, type === 'nlb' ? 1 + cloud.network.zones.length : 1);
        const manager = await start('service');
        await sleep(QUIET_MS);
        // With hundreds of load balancers, our checks for drift never leave AWS quiet for long.
        const awaited = subject === 'ours' ? 'writes' : 'calls';
        const withoutChecks = subject === 'ours' ? ['--drift=off'] : [];
        const asShipped = {
          'Create them': await callsFor(
            () => createServices(cluster, size.services, type),
            awaited,
          ),
          'One node joins': await callsFor(() => cloud.addMachine('joiner'), awaited),
          ...costOf(manager),
        };
        await manager.stop();
        return {
          ...asShipped,
          'Restart with nothing to change, and no checks for drift': await callsFor(
            () => start('service', ...withoutChecks),
            'calls',
          ),
          'One node joins, with no checks for drift': await callsFor(
            () => cloud.addMachine('latecomer'),
            'calls',
          ),
        };
      }),
    ),
  };
}

export const classic = loadBalancerCalls('classic');
export const nlb = loadBalancerCalls('nlb');

export const throttled: Benchmark = {
  summary: 'Classic ELBs, with 50 ms added to each AWS call and throttling on',
  subjects: ['upstream', 'ours'],
  size: { nodes: 10, services: 100 },
  stage: separately((subject, size) =>
    useCloud(subject, async ({ cluster, cloud, start }) => {
      await prepare(cloud, size);
      cloud.aws.faults.delay(50);
      cloud.aws.faults.throttle();
      await start('service');
      await sleep(QUIET_MS);
      return {
        'Until the last has its hostname (s)': await secondsFor(() =>
          createServices(cluster, size.services, 'classic'),
        ),
      };
    }),
  ),
};

export const newNodes: Benchmark = {
  summary: 'Initialising new Nodes, which the provider of Kubernetes 1.25 cannot do',
  subjects: ['ours'],
  size: { nodes: 1000 },
  stage: separately((subject, size) =>
    useCloud(subject, async ({ cluster, cloud, start }) => {
      // A subnet holds about 250.
      const subnets = cloud.network.zones.flatMap(({ publicSubnetId, privateSubnetId }) => [
        publicSubnetId,
        privateSubnetId,
      ]);
      for (const number of upTo(size.nodes))
        await cloud.addMachine(`node-${number}`, {
          uninitialised: true,
          subnetId: subnets[number % subnets.length],
        });
      const isNew = ({ spec }: Node): boolean =>
        spec.taints?.some(({ key }) => key === Taints.uninitialized) ?? false;
      const manager = await start('cloud-node');
      await waitFor(
        'every Node',
        () => sleep(2000).then(async () => !(await cluster.client.list(Node)).some(isNew)),
        PATIENCE,
      );
      return {
        'DescribeInstances calls': cloud.aws.calls.filter(
          ({ action }) => action === 'DescribeInstances',
        ).length,
        ...costOf(manager),
      };
    }),
  ),
};
