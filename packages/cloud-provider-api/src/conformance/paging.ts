// Each rule makes more of something than one page of the cloud's list is likely to hold.

import assert from 'node:assert/strict';
import type { CloudNode, CloudService } from '../objects.js';
import { listing } from './orphans.js';
import { podRange } from './routes.js';
import { type Rule, rulesOf } from './rule.js';
import { addressOf, deleting, edited, ensuring, portOf, serviceOf } from './services.js';
import { expectEqual, type Trial } from './trial.js';
import { createVolume } from './volumes.js';

/** Quotas are lower for the others than for machines. */
const USUAL_CROWD = { machines: 101, others: 21 };

async function crowdOf(trial: Trial): Promise<typeof USUAL_CROWD> {
  const length = await trial.cloud.shortenPages?.();
  return length ? { machines: 2 * length + 1, others: 2 * length + 1 } : USUAL_CROWD;
}

async function times<Result>(
  count: number,
  make: (number: number) => Promise<Result>,
): Promise<Result[]> {
  const made: Result[] = [];
  while (made.length < count) made.push(await make(made.length + 1));
  return made;
}

function startMachines(trial: Trial, count: number): Promise<CloudNode[]> {
  return times(count, () => trial.cloud.startMachine());
}

/** Asks a provider that has nothing cached about each of many machines. */
async function askAboutEach(trial: Trial, ask: (node: CloudNode) => Promise<void>): Promise<void> {
  const nodes = await startMachines(trial, (await crowdOf(trial)).machines);
  await trial.restart();
  await Promise.all(nodes.map(ask));
}

async function serveMany(trial: Trial, nodes: readonly CloudNode[]): Promise<CloudService[]> {
  const services = await times((await crowdOf(trial)).others, async (number) => {
    await trial.complete(ensuring(trial, serviceOf(trial, number), nodes));
    return serviceOf(trial, number);
  });
  await trial.restart();
  return services;
}

export const pagingRules: Rule[] = [
  ...rulesOf(['instances'], {
    'each of many machines is found, by its provider ID and without it': (trial) =>
      askAboutEach(trial, async (node) => {
        const [instances, call] = [trial.use('instances'), trial.readingCall];
        for (const asked of [node, { ...node, spec: {} }]) {
          const state = await instances.state(asked, call);
          expectEqual(state, 'running', `the machine of ${node.metadata.name} was missed`);
          assert.equal((await instances.metadata(asked, call)).providerID, node.spec?.providerID);
        }
      }),
  }),

  ...rulesOf(['zones'], {
    'each of many machines is placed': (trial) =>
      askAboutEach(trial, async (node) => {
        const { zone } = await trial.use('zones').placement(node, trial.readingCall);
        assert.equal(zone, trial.cloud.zone);
      }),
  }),

  ...rulesOf(['loadBalancers'], {
    async 'each of many load balancers is found and deleted'(trial) {
      const nodes = [await trial.cloud.startMachine()];
      await trial.expectNoEffect(async () => {
        const services = await serveMany(trial, nodes);
        for (const service of services) {
          const missed = `the load balancer of ${service.metadata.name} was missed`;
          assert.ok(await addressOf(trial, service), missed);
          await trial.expectSettled(ensuring(trial, service, nodes), missed);
        }
        // Deleted from the front, each would be on the first page by its turn.
        for (const service of services.reverse()) await trial.complete(deleting(trial, service));
      }, 'something was left behind');
    },

    async 'each of many backends is added and removed'(trial) {
      const nodes = await startMachines(trial, (await crowdOf(trial)).machines);
      const [service, first] = [serviceOf(trial), nodes.slice(0, 1)];
      await trial.complete(ensuring(trial, service, first));
      await trial.expectNoEffect(async () => {
        await trial.complete(ensuring(trial, service, nodes.slice(0, -1)));
        await trial.expectEffect(ensuring(trial, service, nodes), 'the last Node was not added');
        await trial.restart();
        await trial.expectSettled(ensuring(trial, service, nodes), 'some backends were missed');
        await trial.complete(ensuring(trial, service, first));
      }, 'some backends were left behind');
    },

    async 'each of many ports is added and removed'(trial) {
      const [service, nodes] = [serviceOf(trial), [await trial.cloud.startMachine()]];
      const length = Math.min((await crowdOf(trial)).others, USUAL_CROWD.others);
      const ports = Array.from({ length }, (_, index) => portOf(8000 + index, 31_000 + index));
      const withPorts = (count: number): ReturnType<typeof ensuring> =>
        ensuring(trial, edited(service, { ports: ports.slice(0, count) }), nodes);
      await trial.complete(withPorts(1));
      await trial.expectNoEffect(async () => {
        await trial.complete(withPorts(length - 1));
        await trial.expectEffect(withPorts(length), 'the last port was not added');
        await trial.restart();
        await trial.expectSettled(withPorts(length), 'some ports were missed');
        await trial.complete(withPorts(1));
      }, 'some ports were left behind');
    },
  }),

  ...rulesOf(['routes'], {
    async 'each of many routes is listed'(trial) {
      const { machines, others } = await crowdOf(trial);
      const nodes = (await startMachines(trial, machines)).slice(-others);
      // The host creates routes side by side.
      const expected = await Promise.all(
        nodes.map(async (node, index) => {
          const range = podRange(trial, index + 1);
          await trial.complete((call) => trial.use('routes').create(node, range, call));
          return `${range} ${node.metadata.name} false`;
        }),
      );
      await trial.restart();
      const routes = await trial.use('routes').list(nodes, trial.readingCall);
      const listed = routes.map((route) =>
        [route.destinationCidr, route.nodeName, route.blackhole].join(' '),
      );
      assert.deepEqual(new Set(listed), new Set(expected));
    },
  }),

  ...rulesOf(['volumes'], {
    async 'each of many volumes is found, by its ID and by its name'(trial) {
      const { others } = await crowdOf(trial);
      const createAll = (): Promise<string[]> =>
        times(others, (number) => createVolume(trial, `data-${number}`));
      const ids = await createAll();
      await trial.restart();
      for (const id of ids)
        assert.equal((await trial.use('volumes').describe(id, trial.readingCall)).id, id);
      expectEqual(await createAll(), ids, 'a volume was made again');
    },
  }),

  ...rulesOf(['orphans', 'loadBalancers'], {
    async 'each of many orphans is listed and deleted'(trial) {
      const nodes = [await trial.cloud.startMachine()];
      await trial.expectNoEffect(async () => {
        const [services, orphans] = [await serveMany(trial, nodes), trial.use('orphans')];
        assert.deepEqual(await orphans.list(listing(...services), trial.readingCall), []);
        const found = await orphans.list(listing(), trial.readingCall);
        await trial.complete((call) => orphans.delete(found, listing(), call));
      }, 'something was left behind');
    },
  }),
];
