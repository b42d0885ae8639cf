import assert from 'node:assert/strict';
import type { Route } from '../capabilities/routes.js';
import type { CloudNode } from '../objects.js';
import { changeRules, readRules } from './calls.js';
import { type Rule, rulesOf, type Trial } from './trial.js';

function podRange(trial: Trial, number: number): string {
  const hasIPv4 = trial.use('routes').ipFamilies.includes('IPv4');
  return hasIPv4 ? `100.96.${number}.0/24` : `fd00:0:0:${number}::/64`;
}

async function listed(trial: Trial, nodes: CloudNode[], range: string): Promise<Route | undefined> {
  const routes = await trial.use('routes').list(nodes, trial.call);
  return routes.find(({ destinationCidr }) => destinationCidr === range);
}

/** Starts a machine, and routes a pod range to it. */
async function addRoute(trial: Trial, number = 1): Promise<{ node: CloudNode; route: Route }> {
  const [node, range] = [await trial.cloud.startMachine(), podRange(trial, number)];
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
    },

    async 'list shows no working route to a terminated machine'(trial) {
      const { node, route } = await addRoute(trial);
      await trial.cloud.terminateMachine(node);
      assert.notEqual((await listed(trial, [node], route.destinationCidr))?.blackhole, false);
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
