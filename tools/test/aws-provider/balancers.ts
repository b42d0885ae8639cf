import type { CloudNode, CloudService } from '@outtree/cloud-provider-api';
import { expect } from 'vitest';
import type { GlobalKeys } from '../../src/aws/index.js';
import { recordingCall, useAws } from './harness.js';

/** A cluster in one zone, for tests of a single load balancer. */
export function useOneBalancer() {
  const world = useAws({ zones: 1 });
  const call = recordingCall();

  async function setUp(keys?: GlobalKeys) {
    const nodes = await world.launchNodes(2);
    return { nodes, ...(await restart(nodes, keys)) };
  }

  /** A provider that knows nothing of what came before, as when it takes over. */
  async function restart(nodes: readonly CloudNode[], keys?: GlobalKeys) {
    const { loadBalancers } = await world.start(keys);
    const ensure = (wanted: CloudService, backends = nodes) =>
      loadBalancers.ensure(wanted, backends, call);
    const reasons = async (wanted: CloudService, backends = nodes) =>
      (await ensure(wanted, backends)).unapplied.map(({ reason }) => reason);
    return { loadBalancers, ensure, reasons };
  }

  /** The one NLB, as AWS describes it. */
  async function nlb() {
    const { LoadBalancerArn } = (await world.aws.elbv2.describeLoadBalancers({}))
      .LoadBalancers![0]!;
    return { LoadBalancerArn };
  }

  async function balancer() {
    const { classicLoadBalancers, networkLoadBalancers } = await world.aws.inventory();
    const all = [...classicLoadBalancers, ...networkLoadBalancers];
    expect(all).toHaveLength(1);
    return all[0]!;
  }

  async function backends() {
    const { classicLoadBalancers, targetGroups } = await world.aws.inventory();
    return classicLoadBalancers[0]?.instances ?? targetGroups[0]!.targets.map(({ id }) => id);
  }

  return { world, call, setUp, restart, balancer, nlb, backends };
}
