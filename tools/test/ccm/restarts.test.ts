import { setTimeout as sleep } from 'node:timers/promises';
import { Service } from '@outtree/controller-framework/kinds';
import { type RunningProcess, startProcess, waitFor } from '@outtree/controller-framework/testing';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { ccmCommand, type Implementation } from '../../src/managers.js';
import { createPrerequisites } from '../../src/parity/fixtures/cloud.js';
import { createService, prefixed, samples } from '../../src/parity/fixtures/load-balancers.js';
import { type Harness, startHarness } from './harness.js';

let h: Harness;
beforeAll(async () => {
  h = await startHarness();
  await h.cloud.addMachine('edge', { node: { labels: { pool: 'edge' } } });
  return () => h.cluster.stop();
});

async function start(implementation: Implementation): Promise<RunningProcess> {
  const { program, args, env } = await ccmCommand(implementation, h.cluster, h.cloud, [
    '--controllers=service',
    '--leader-elect=false',
  ]);
  const running = startProcess(program, args, { env });
  onTestFinished(() => running.stop().then(() => undefined));
  return running;
}

const isSettled = async () => (await h.command('plan', '--controllers=service')).code === 0;

/** Kills ccm after every single mutating call, and resolves to how often that was. */
async function killUntilSettled(): Promise<number> {
  let ccm = await start('ours');
  let kills = 0;
  const stopKilling = h.aws.faults.afterMutation(async () => {
    await ccm.stop();
    kills++;
    ccm = await start('ours');
  });
  await waitFor('convergence', () => sleep(1000).then(isSettled), { timeoutMs: 150_000 });
  stopKilling();
  await ccm.stop();
  return kills;
}

it.each(['classic', 'nlb'])(
  'converges when killed after each call of a %s create, update and delete',
  { timeout: 400_000 },
  async (type) => {
    const before = await h.aws.inventory();
    const service = await createService(h.client, 'default', type, 0, { annotations: { type } });
    expect(await killUntilSettled()).toBeGreaterThan(3);
    await h.client.patch(Service, service, {
      metadata: { annotations: prefixed({ 'cross-zone-load-balancing-enabled': 'true' }) },
      spec: {
        ports: [{ port: 8443, nodePort: 30_005 }],
        loadBalancerSourceRanges: ['192.0.2.0/24'],
      },
    });
    expect(await killUntilSettled()).toBeGreaterThan(3);
    const updated = JSON.stringify(await h.aws.inventory());
    expect([updated.includes('30005'), updated.includes('30000')]).toEqual([true, false]);

    await h.client.delete(Service, service);
    expect(await killUntilSettled()).toBeGreaterThan(2);
    expect(await h.service(type)).toBeUndefined();
    expect(await h.aws.inventory()).toEqual(before);
  },
);

it(
  'takes over from the provider of Kubernetes 1.25, and hands back, recreating nothing',
  { timeout: 400_000 },
  async () => {
    h.aws.faults.clear();
    const all = Object.entries(samples(await createPrerequisites(h.cloud)));
    const synced = async (count: number) => {
      const events = await h.cluster.kubectl(
        'get',
        'events',
        '--namespace=default',
        '--field-selector=reason=EnsuredLoadBalancer',
        '--no-headers',
      );
      return new Set(events.match(/service\/\S+/g)).size >= count;
    };
    const takeOver = async (implementation: Implementation, count: number) => {
      await h.cluster.kubectl('delete', 'events', '--all', '--namespace=default');
      h.aws.clearCalls();
      const manager = await start(implementation);
      await manager.waitFor('every Service is synced', () => synced(count), { timeoutMs: 150_000 });
      await manager.stop();
      return h.aws.mutations().map(({ action }) => action);
    };

    for (const [slot, [name, sample]] of all.entries())
      await createService(h.client, 'default', `theirs-${name}`, slot, sample);
    await takeOver('upstream', all.length);
    expect(await h.command('plan', '--controllers=service')).toEqual({
      code: 0,
      output: expect.stringMatching(
        /^Behaving.*\nWarning: .*udp.* HealthCheckCannotPass: .*\nNo changes.\n$/,
      ) as string,
    });
    expect(await takeOver('ours', all.length)).toEqual([]);

    const unpinned = all.filter(([name]) => name !== 'network-pinned');
    for (const [slot, [name, sample]] of unpinned.entries())
      await createService(h.client, 'default', `ours-${name}`, 20 + slot, sample);
    await takeOver('ours', all.length + unpinned.length);
    const backAgain = await takeOver('upstream', all.length + unpinned.length);
    expect(
      backAgain.filter((action) => /^(Create|Delete)(?!Tags|LoadBalancerPolicy)/.test(action)),
    ).toEqual([]);
  },
);
