import { deepEqual, equal, ok } from 'node:assert/strict';
import { Pod, PodDisruptionBudget } from '@outtree/controller-framework/kinds';
import { follow } from '../../follow.js';
import { until } from '../until.js';
import type { Check } from './check.js';
import { summaryOf, withTraffic } from './traffic.js';
import { deploy, isServing, namespace, podsOf, remove, webPods } from './web.js';

const APP = 'shop';
const REPLICAS = 4;
const TIMEOUT = '--timeout=4m';

export const rolloutAndDrain: Check = {
  name: 'rollout',
  title: 'A rollout, and a drain under a budget, fail no request',
  async run(cluster) {
    // As any server must, it goes on until kube-proxy has heard that it is leaving.
    const lifecycle = { preStop: { sleep: { seconds: 5 } } };
    const address = await deploy(cluster, webPods(APP, {}, { lifecycle }), REPLICAS);
    const selector = { matchLabels: { app: APP } };
    await cluster.client.create(PodDisruptionBudget, {
      metadata: { namespace, name: APP },
      spec: { selector, maxUnavailable: 1 },
    });
    const pods = await follow(cluster, Pod, { namespace, labelSelector: selector });
    let fewest = REPLICAS;
    pods.subscribe(() => (fewest = Math.min(fewest, pods.list().filter(isServing).length)));

    const old = pods.keys();
    const rollout = await withTraffic(address, async () => {
      await cluster.kubectl(['rollout', 'restart', `deployment/${APP}`]);
      await cluster.kubectl(['rollout', 'status', `deployment/${APP}`, TIMEOUT]);
      await until('the old pods to go', () => Promise.resolve(!old.some((key) => pods.get(key))));
    });
    deepEqual(rollout.failures, []);

    // With more pods than workers, one of them has two, and the budget has to hold one back.
    const hosts = (await podsOf(cluster, APP)).map(({ spec }) => spec.nodeName ?? '');
    const node = hosts.find((name, position) => hosts.indexOf(name) < position) ?? '';
    const drain = await withTraffic(address, async () => {
      await cluster.kubectl(['drain', node, '--ignore-daemonsets', TIMEOUT]);
      await cluster.kubectl(['rollout', 'status', `deployment/${APP}`, TIMEOUT]);
    });
    deepEqual(drain.failures, []);
    ok(!(await podsOf(cluster, APP)).some(({ spec }) => spec.nodeName === node));
    equal(fewest, REPLICAS - 1, `at one time only ${fewest} pods were ready`);

    const lines = [
      `the rollout: ${summaryOf(rollout)}`,
      `the drain of ${node}: ${summaryOf(drain)}`,
      `at least ${fewest} of ${REPLICAS} pods were ready all along`,
    ];
    await cluster.kubectl(['uncordon', node]);
    await remove(cluster, APP);
    return lines;
  },
};
