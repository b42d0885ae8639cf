import { ServiceAccount } from '@outtree/controller-framework/kinds';
import {
  startCluster,
  startProcess,
  type TestCluster,
} from '@outtree/controller-framework/testing';
import { beforeAll, expect, it } from 'vitest';
import { type Implementation, kcmCommand } from '../src/managers.js';

const FLAGS = [
  '--controllers=serviceaccount',
  '--leader-elect-lease-duration=6s',
  '--leader-elect-renew-deadline=5s',
  '--leader-elect-retry-period=500ms',
];

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await startCluster({ audit: true });
  return () => cluster.stop();
});

async function start(implementation: Implementation) {
  const { program, args } = await kcmCommand(implementation, cluster, FLAGS);
  const running = startProcess(program, args);
  cluster.onStop(() => running.stop());
  return running;
}

/** Which manager gives a new namespace its ServiceAccount. */
async function actingManager() {
  const namespace = await cluster.createNamespace();
  await expect.poll(() => cluster.client.list(ServiceAccount, { namespace })).toHaveLength(1);
  const creators = async () =>
    (await cluster.auditLog())
      .filter((entry) => entry.namespace === namespace && entry.verb === 'create')
      .map(({ userAgent }) => (userAgent.includes('(kcm)') ? 'ours' : 'upstream'));
  await expect.poll(creators).not.toEqual([]);
  return (await creators()).join();
}

it("shares the Lease with upstream's manager in both directions, and is silent after a pause", async () => {
  const first = await start('upstream');
  expect(await actingManager()).toBe('upstream');
  const second = await start('ours');
  await second.waitFor('it stands by', () => second.output().includes('Standing by'));
  expect(await actingManager()).toBe('upstream');

  await first.stop('SIGTERM');
  expect(await actingManager()).toBe('ours');
  const third = await start('upstream');
  await third.waitFor('it stands by', () => /attempting to acquire/i.test(third.output()));
  expect(await actingManager()).toBe('ours');

  expect(await second.stop('SIGTERM')).toBe(0);
  expect(await actingManager()).toBe('upstream');

  const paused = await start('ours');
  await third.stop();
  expect(await actingManager()).toBe('ours');
  await start('upstream');
  paused.signal('SIGSTOP');
  expect(await actingManager()).toBe('upstream');
  const written = async () =>
    (await cluster.auditLog()).filter(
      ({ userAgent, verb }) => userAgent.includes('(kcm)') && ['create', 'update'].includes(verb),
    ).length;
  const before = await written();
  paused.signal('SIGCONT');
  expect(await paused.exited).toBe(1);
  expect(await written()).toBe(before);
});
