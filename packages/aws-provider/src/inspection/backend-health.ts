import {
  DescribeInstanceHealthCommand,
  type LoadBalancerDescription,
} from '@aws-sdk/client-elastic-load-balancing';
import {
  DescribeTargetHealthCommand,
  type LoadBalancer,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import type {
  BackendHealth,
  CloudNode,
  CloudService,
  LoadBalancerHealth,
} from '@outtree/cloud-provider-api';
import { isDenied } from '../clients/errors.js';
import { referenceOf } from '../instances/node-reference.js';
import { findBackends, hasLabels } from '../load-balancers/backends.js';
import { findBoth } from '../load-balancers/existing.js';
import { PREFIX, ServiceAnnotations } from '../load-balancers/model/annotations.js';
import { loadBalancerName } from '../load-balancers/model/names.js';
import { forwardsTo } from '../load-balancers/network/diff.js';
import { readListeners } from '../load-balancers/network/observe.js';
import type { Sync } from '../load-balancers/sync.js';
import { exclusionTexts } from './exclusions.js';
import { classicVerdict, targetVerdict } from './health-states.js';

export async function describeHealth(
  sync: Sync,
  service: CloudService,
  nodes: readonly CloudNode[],
): Promise<LoadBalancerHealth | undefined> {
  const name = loadBalancerName(service.metadata);
  const { classic, network } = await findBoth(sync, name);
  const members = network
    ? await targetsOf(sync, network)
    : classic && (await instancesOf(sync, classic));
  if (!members) return undefined;

  const nodeNames = new Map(
    nodes.flatMap((node) => {
      const reference = referenceOf(node);
      return reference.kind === 'id' ? [[reference.id, node.metadata.name] as const] : [];
    }),
  );
  const backends = members.map((member) => ({
    ...member,
    nodeName: nodeNames.get(member.machine),
  }));
  const registered = new Set(backends.map(({ nodeName }) => nodeName));
  const absent = nodes.filter(({ metadata }) => !registered.has(metadata.name));
  return {
    name: `${network ? 'network' : 'classic'} load balancer ${name}`,
    backends,
    leftOut: await causesFor(sync, service, absent),
  };
}

async function causesFor(
  sync: Sync,
  service: CloudService,
  absent: readonly CloudNode[],
): Promise<LoadBalancerHealth['leftOut']> {
  const labels = new ServiceAnnotations(service).pairs('target-node-labels');
  const selected = absent.filter((node) => hasLabels(node, labels));
  const { excluded } = await findBackends(sync, selected, new Set(), sync.signal);
  // Such as a Fargate task, or a machine of another cloud.
  const initialised = new Set(
    absent.flatMap(({ metadata, spec }) => (spec?.providerID ? metadata.name : [])),
  );
  const texts = exclusionTexts(sync.cloud);
  return [
    ...absent
      .filter((node) => !hasLabels(node, labels))
      .map(({ metadata }) => ({
        nodeName: metadata.name,
        cause: `the annotation ${PREFIX}target-node-labels does not select it`,
      })),
    ...excluded.map(({ node: nodeName, cause: key }) => {
      const [cause, remedy] = texts[key];
      const isNeverOne = key === 'no-instance' && initialised.has(nodeName);
      return { nodeName, cause, remedy: isNeverOne ? undefined : remedy };
    }),
  ];
}

async function instancesOf(
  { cloud, signal }: Sync,
  { LoadBalancerName, Instances = [], HealthCheck }: LoadBalancerDescription,
): Promise<BackendHealth[]> {
  const check = HealthCheck?.Target;
  try {
    const command = new DescribeInstanceHealthCommand({ LoadBalancerName });
    const { InstanceStates = [] } = await cloud.clients.elb.send(command, signal);
    return InstanceStates.map((each) => ({
      machine: each.InstanceId ?? '',
      check,
      ...classicVerdict(each),
    }));
  } catch (error) {
    // Upstream's policy lacks the action.
    if (!isDenied(error)) throw error;
    const detail = 'registered, and elasticloadbalancing:DescribeInstanceHealth is denied';
    return Instances.map(({ InstanceId = '' }) => ({
      machine: InstanceId,
      state: 'unknown',
      detail,
    }));
  }
}

async function targetsOf(sync: Sync, balancer: LoadBalancer): Promise<BackendHealth[]> {
  const [listeners, groups] = await Promise.all([
    readListeners(sync, balancer),
    sync.read(sync.account.targetGroups),
  ]);
  const targets: BackendHealth[] = [];
  // One at a time, since the manager shares the account's rate limit.
  for (const listener of listeners) {
    const group = groups.find(({ TargetGroupArn }) => TargetGroupArn === forwardsTo(listener));
    if (!group) continue;
    const { TargetGroupArn, HealthCheckProtocol = 'TCP', HealthCheckPath = '' } = group;
    const command = new DescribeTargetHealthCommand({ TargetGroupArn });
    const reply = await sync.cloud.clients.elbv2.send(command, sync.signal);
    for (const { Target, HealthCheckPort = '', TargetHealth } of reply.TargetHealthDescriptions ??
      []) {
      const check = `${HealthCheckProtocol}:${HealthCheckPort}${HealthCheckPath}`;
      targets.push({
        machine: Target?.Id ?? '',
        port: listener.Port,
        check,
        ...targetVerdict(TargetHealth),
      });
    }
  }
  return targets;
}
