import { get } from 'node:https';
import { text } from 'node:stream/consumers';
import { controlledBy } from '@outtree/controller-framework';
import { ConfigMap, Deployment, Event, Pod } from '@outtree/controller-framework/kinds';
import {
  freePort,
  Kubelets,
  type RunningProcess,
  startCluster,
  startProcess,
  type TestCluster,
  waitFor,
} from '@outtree/controller-framework/testing';
import { beforeAll, expect, it } from 'vitest';
import { kcmCommand } from '../src/managers.js';

let cluster: TestCluster;
let kcm: RunningProcess;
let port: number;

beforeAll(async () => {
  cluster = await startCluster();
  await new Kubelets(cluster).addNode('node-1');
  port = await freePort();
  const { program, args } = await kcmCommand('ours', cluster, [
    '-v=2',
    '--controllers=garbagecollector,deployment,replicaset',
    '--removal-limits=OwnerGone=2/1h',
    `--secure-port=${port}`,
    '--bind-address=127.0.0.1',
    '--authorization-always-allow-paths=/metrics,/debug/reconciles',
  ]);
  kcm = startProcess(program, args);
  cluster.onStop(() => kcm.stop());
  return () => cluster.stop();
});

const route = (path: string) =>
  new Promise<string>((resolve, reject) => {
    const url = `https://127.0.0.1:${port}${path}`;
    get(url, { rejectUnauthorized: false }, (reply) => resolve(text(reply))).on('error', reject);
  });
const linesWith = (all: string, ...parts: string[]) =>
  all.split('\n').filter((line) => parts.every((part) => line.includes(part)));
const samples = async (metric: string, ...labels: string[]) =>
  linesWith(await route('/metrics'), `${metric}{`, ...labels).map((line) =>
    Number(line.split(' ').at(-1)),
  );
const collected = () =>
  samples('controller_changes_total', 'action="delete"', 'reason="OwnerGone"');

it('records what it collects, and holds only the excess until the printed command is run', async () => {
  const { client } = cluster;
  const namespace = await cluster.createNamespace();
  const names = ['a', 'b', 'c', 'd', 'e'];
  const owner = await client.create(ConfigMap, { metadata: { namespace, name: 'owner' } });
  const ownerReferences = [controlledBy(owner)];
  for (const name of names)
    await client.create(ConfigMap, { metadata: { namespace, name, ownerReferences } });
  const left = async () =>
    (await client.list(ConfigMap, { namespace })).map(({ metadata }) => metadata.name);
  const events = () => client.list(Event, { namespace });
  const holds = async () => (await events()).filter(({ reason }) => reason === 'ChangeHeld');

  await client.delete(ConfigMap, owner);
  await expect.poll(holds).toHaveLength(3);
  await expect.poll(collected).toEqual([2]);
  const held = await left();
  expect((await holds()).map(({ involvedObject }) => involvedObject.name).sort()).toEqual(held);
  const command = await waitFor(
    'the command',
    async () => /run: (kubectl .*)$/.exec((await holds())[0]?.message ?? '')?.[1],
  );
  expect(JSON.parse(await route('/debug/reconciles'))).toMatchObject(
    held.map(() => ({ reason: 'OwnerGone', release: command })),
  );
  expect(await samples('controller_held_changes', 'reason="OwnerGone"', command)).toEqual([3]);

  // The limit is used up, and a scale-down and a roll still go through.
  const labels = { app: 'web' };
  const template = (image: string) => ({
    metadata: { labels },
    spec: { containers: [{ name: 'main', image }], tolerations: [{ operator: 'Exists' }] },
  });
  const images = async () =>
    (await client.list(Pod, { namespace })).map(({ spec }) => spec.containers[0]?.image);
  const deployment = await client.create(Deployment, {
    metadata: { namespace, name: 'web' },
    spec: { replicas: 6, selector: { matchLabels: labels }, template: template('v1') },
  });
  await expect.poll(images).toHaveLength(6);
  await client.patch(Deployment, deployment, { spec: { replicas: 3 } });
  await expect.poll(images).toHaveLength(3);
  await client.patch(Deployment, deployment, { spec: { template: template('v2') } });
  await expect.poll(images).toEqual(['v2', 'v2', 'v2']);
  expect([await left(), await holds()]).toMatchObject([held, { length: 3 }]);

  await cluster.kubectl(...command.split(' ').slice(1));
  await expect.poll(left).toEqual([]);
  await expect.poll(collected).toEqual([5]);
  await expect
    .poll(() => linesWith(kcm.output(), '"Changed"', 'resource="ConfigMap"'))
    .toHaveLength(5);
  for (const name of names) {
    expect(linesWith(kcm.output(), '"Changed"', ` name="${namespace}/${name}"`)).toEqual([
      expect.stringContaining(`reason="OwnerGone" objects=["ConfigMap ${namespace}/owner"]`),
    ]);
  }
  expect(await samples('controller_held_changes')).toEqual([]);
  expect(JSON.parse(await route('/debug/reconciles'))).toEqual([]);
  expect((await events()).filter(({ reason }) => reason?.startsWith('Failed'))).toEqual([]);
  expect(linesWith(kcm.output(), 'reason="Reconcile"')).toEqual([]);
});
