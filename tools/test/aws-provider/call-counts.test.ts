import { expect, test } from 'vitest';
import { useOneBalancer } from './balancers.js';
import { NLB, service } from './services.js';

const { world, call } = useOneBalancer();

const LISTS = {
  DescribeInstances: 1,
  DescribeLoadBalancers: 1,
  DescribeRouteTables: 1,
  DescribeSecurityGroups: 1,
  DescribeSubnets: 1,
};

test.each([
  ['classic ELBs', {}, { RegisterInstancesWithLoadBalancer: 6 }],
  [
    'NLBs',
    NLB,
    {
      // Node rules that NLBs may share are checked on a new list after each change.
      DescribeSecurityGroups: 7,
      DescribeTargetGroups: 1,
      DescribeListeners: 6,
      DescribeTargetHealth: 6,
      RegisterTargets: 6,
    },
  ],
])('a Node that joins six %s costs them one reading of the lists', async (_, kind, own) => {
  // Time moves only when the test says, so that a slow machine does not age the lists.
  let ms = 0;
  const clock = { now: Date.now, monotonic: () => (ms += 0.001), sleep: () => Promise.resolve() };
  const { loadBalancers } = await world.start(undefined, { clock });
  const nodes = await world.launchNodes(3);
  const services = [1, 2, 3, 4, 5, 6].map((number) => service(number, kind));
  for (const each of services) await loadBalancers.ensure(each, nodes.slice(1), call);

  ms += 60_000;
  world.aws.clearCalls();
  for (const each of services) await loadBalancers.updateBackends!(each, nodes, call);
  const counts = world.aws.calls.map(({ action }) => [action, world.count(action)]);
  expect(Object.fromEntries(counts)).toEqual({ ...LISTS, ...own });
});
