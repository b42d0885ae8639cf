import assert from 'node:assert/strict';
import type { Route } from '../capabilities/routes.js';
import type { CloudNode } from '../objects.js';
import { changeRules, readRules } from './calls.js';
import { type Rule, rulesOf } from './rule.js';
import { expectEqual, type Trial } from './trial.js';

export function podRange(
  trial: Trial,
  number: number,
  family = trial.use('routes').ipFamilies.toSorted()[0],
): string {
  return family === 'IPv4'
    ? `100.${96 + (number >> 8)}.${number % 256}.0/24`
    : `fd00:0:0:${number}::/64`;
}

async function listed(trial: Trial, nodes: CloudNode[], range: string): Promise<Route | undefined> {
  const routes = await trial.use('routes').list(nodes, trial.readingCall);
  return routes.find(({ destinationCidr }) => destinationCidr === range);
}

/** Starts a machine, and routes a pod range to it. */
export async function addRoute(
  trial: Trial,
  number = 1,
): Promise<{ node: CloudNode; route: Route }> {
  const [node, range] = [await trial.cluster.startMachine(), podRange(trial, number)];
  await trial.complete((call) => trial.use('routes').create(node, range, call));
  const route = await listed(trial, [node], range);
  return { node, route: route ?? assert.fail(`the new route to ${range} is not listed`) };
}

export const routeRules: Rule[] = [
  ...rulesOf(['routes'], {
    async 'list names the Node of a route, and copes with a target that is no Node'(trial) {
      const [{ node, route }, stranger] = [await addRoute(trial), await addRoute(trial, 2)];
      assert.equal(route.nodeName, node.metadata.name);
      assert.equal(route.blackhole, false);
      const unnamed = await listed(trial, [node], stranger.route.destinationCidr);
      assert.ok(unnamed, 'the route to a machine that is no Node is not listed');
      assert.equal(unnamed.nodeName, undefined);
      assert.equal(unnamed.blackhole, false);
    },

    async 'list shows no working route to a terminated machine'(trial) {
      const { node, route } = await addRoute(trial);
      await trial.cloud.terminateMachine(node);
      assert.notEqual((await listed(trial, [node], route.destinationCidr))?.blackhole, false);
    },

    async 'a route whose machine and Node are gone can be deleted'(trial) {
      const { node, route } = await addRoute(trial);
      await trial.cloud.terminateMachine(node);
      // A cloud may drop such a route by itself.
      const dead = await listed(trial, [], route.destinationCidr);
      await trial.complete((call) => trial.use('routes').delete(dead ?? route, call));
      expectEqual(await listed(trial, [], route.destinationCidr), undefined, 'the route stayed');
    },

    async 'a Node has a route for each of its ranges, in each IP family'(trial) {
      const [node, routes] = [await trial.cloud.startMachine(), trial.use('routes')];
      const ranges = routes.ipFamilies.flatMap((family) =>
        [1, 10].map((number) => podRange(trial, number, family)),
      );
      for (const range of ranges) await trial.complete((call) => routes.create(node, range, call));
      for (const range of ranges) {
        const route = await listed(trial, [node], range);
        assert.ok(route?.nodeName === node.metadata.name, `the Node has no route to ${range}`);
        await trial.complete((call) => routes.delete(route, call));
      }
      expectEqual(await routes.list([node], trial.readingCall), [], 'routes were left behind');
    },

    async 'list and create read the cloud, and not what they remember'(trial) {
      const [{ node, route }, other] = [await addRoute(trial), await trial.anotherProcess()];
      const range = route.destinationCidr;
      await trial.expectNoEffect(async () => {
        await other.complete((call) => other.use('routes').delete(route, call));
        expectEqual(await listed(trial, [node], range), undefined, 'a deleted route is listed');
        await trial.complete((call) => trial.use('routes').create(node, range, call));
      }, 'the route was not made again');
    },

    async 'delete takes only the given route'(trial) {
      const [kept, dropped] = [await addRoute(trial), await addRoute(trial, 2)];
      await trial.complete((call) => trial.use('routes').delete(dropped.route, call));
      const routes = await trial.use('routes').list([kept.node, dropped.node], trial.call);
      assert.deepEqual(routes, [kept.route]);
    },
  }),
  ...readRules('routes', 'list', async (trial) => {
    const { node } = await addRoute(trial);
    return (call) => trial.use('routes').list([node], call);
  }),
  ...changeRules('routes', 'create', async (trial) => {
    const node = await trial.cloud.startMachine();
    return (call) => trial.use('routes').create(node, podRange(trial, 1), call);
  }),
  ...changeRules('routes', 'delete', async (trial) => {
    const { route } = await addRoute(trial);
    return (call) => trial.use('routes').delete(route, call);
  }),
];
