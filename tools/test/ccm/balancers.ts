import { Node, Service } from '@outtree/controller-framework/kinds';
import { waitFor } from '@outtree/controller-framework/testing';
import { afterEach, beforeAll, expect, onTestFinished } from 'vitest';
import type { MachineOptions } from '../../src/cloud.js';
import { createService, prefixed, type Sample } from '../../src/parity/fixtures/load-balancers.js';
import { type Harness, startHarness } from './harness.js';

const DRIFT_PERIOD_MS = 5 * 60_000;
export const HELD = 'LoadBalancerChangeHeld';

export type Running = ReturnType<Harness['run']>;

/** Two Nodes, and for each test one Service, whose deletion must leave nothing in the account. */
export function useOneService() {
  let count = 0;
  const name = () => `web-${count}`;
  const live = async (): Promise<Service> => (await world.h.service(name()))!;
  const reconciles = (ccm: Running, outcome = 'Reconciled') =>
    ccm
      .output()
      .split('\n')
      .filter((line) => line.includes(`"${outcome}"`) && line.includes(`/${name()}"`)).length;

  const world = {
    h: undefined as unknown as Harness,
    live,
    flags: ['--controllers=service', '--v=4'],
    run: (...args: string[]) => world.h.run(...world.flags, ...args),

    /** Resolves once the Service has been reconciled after `action`. */
    async after(ccm: Running, action?: () => unknown, outcome?: string) {
      const before = action ? reconciles(ccm, outcome) : 0;
      await action?.();
      await waitFor('a reconcile', () => reconciles(ccm, outcome) > before);
      return ccm;
    },
    failure: (ccm: Running, action?: () => unknown): Promise<Running> =>
      world.after(ccm, action, 'Reconcile failed'),
    check: (ccm: Running) => world.after(ccm, () => ccm.clock.advance(DRIFT_PERIOD_MS)),
    start: (...args: string[]) => world.after(world.run(...args)),

    create: (sample?: Sample) => createService(world.h.client, 'default', name(), count, sample),
    async serve(sample?: Sample, given?: Running) {
      const ccm: Running = given ?? world.run();
      await world.create(sample);
      await world.h.hostname(name());
      // Its finalizer causes a second reconcile.
      await waitFor('the Service to settle', () => reconciles(ccm) > 1);
      world.h.aws.clearCalls();
      return ccm;
    },
    patch: async (change: object) => world.h.client.patch(Service, await live(), change),
    annotate: (annotations: Record<string, string | null>) =>
      world.patch({ metadata: { annotations: prefixed(annotations) } }),
    condition: async (type: string) =>
      (await live()).status.conditions?.find((each) => each.type === type),
    events: () => world.h.events(name()),
    mutations: () => world.h.aws.mutations().map(({ action }) => action),

    classic: async () => (await world.h.aws.inventory()).classicLoadBalancers[0]!,
    backends: async () => {
      const { classicLoadBalancers, targetGroups } = await world.h.aws.inventory();
      return classicLoadBalancers[0]?.instances ?? targetGroups[0]?.targets.map(({ id }) => id);
    },

    /** A machine that leaves with the test. */
    async addMachine(machineName: string, options?: MachineOptions) {
      const machine = await world.h.cloud.addMachine(machineName, options);
      const deleteNode = () =>
        world.h.cluster.kubectl('delete', 'node', machine.nodeName, '--ignore-not-found');
      onTestFinished(async () => {
        await deleteNode();
      });
      const patchNode = async (change: object) =>
        world.h.client.patch(
          Node,
          (await world.h.client.get(Node, { name: machine.nodeName }))!,
          change,
        );
      return { ...machine, deleteNode, patchNode };
    },

    /** Runs the command in the latest warning that this process has logged. */
    async release(ccm: Running) {
      const command = [...ccm.output().matchAll(/release="kubectl ([^"]+)"/g)].at(-1)![1]!;
      await expect.poll(world.events).toContain(`kubectl ${command}`);
      await expect
        .poll(() => world.h.cluster.kubectl('get', 'leases', '-n', 'kube-system'))
        .toContain('cloud-controller-manager');
      await world.h.cluster.kubectl(...command.split(' '));
    },
  };

  beforeAll(async () => {
    world.h = await startHarness();
    for (const each of ['one', 'two']) await world.h.cloud.addMachine(each);
    return () => world.h.cluster.stop();
  });
  afterEach(async () => {
    await world.h.cluster.kubectl(
      'delete',
      'service',
      name(),
      '--ignore-not-found',
      '--timeout=60s',
    );
    count++;
    const { classicLoadBalancers, networkLoadBalancers, targetGroups } =
      await world.h.aws.inventory();
    expect([...classicLoadBalancers, ...networkLoadBalancers, ...targetGroups]).toEqual([]);
  });
  return world;
}
