import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { findCondition } from '@outtree/controller-framework';
import { Secret } from '@outtree/controller-framework/kinds';
import {
  runControllers,
  runOperator,
  startCluster,
  type TestCluster,
  waitFor,
} from '@outtree/controller-framework/testing';
import { beforeAll, expect, it } from 'vitest';
import { ACCEPTS_FROM, operator, SHARED } from './operator.js';
import { Replica } from './replica.js';

const records = new Map<string | undefined, unknown>();
let isInventoryDown = false;
const inventory = createServer(({ method, url }, response) => {
  if (isInventoryDown) response.writeHead(503).end();
  else if (method === 'DELETE') response.writeHead(records.delete(url) ? 204 : 404).end();
  else void json(response.req).then((copies) => response.end(void records.set(url, copies)));
});

let cluster: TestCluster;

beforeAll(async () => {
  await once(inventory.listen(0, '127.0.0.1'), 'listening');
  const { port } = inventory.address() as AddressInfo;
  cluster = await startCluster();
  await runOperator(cluster, operator, { args: [`--inventory-url=http://127.0.0.1:${port}`] });
  return async () => {
    await cluster.stop();
    inventory.close();
  };
}, 180_000);

/** A shared Secret, and a namespace that accepts it. */
async function share() {
  const [namespace, target] = [await cluster.createNamespace(), await cluster.createNamespace()];
  await cluster.kubectl('label', 'namespace', target, `${ACCEPTS_FROM}=${namespace}`);
  const metadata = { namespace, name: 'login' };
  const source = await cluster.client.create(Secret, {
    metadata: { ...metadata, labels: { [SHARED]: 'true' } },
    stringData: { user: 'shop', password: 'secret' },
  });
  const copy = () => cluster.client.get(Secret, { namespace: target, name: 'login' });
  const untilReady = (reason: string) =>
    waitFor(reason, async () => {
      const replica = await cluster.client.get(Replica, metadata);
      return findCondition(replica?.status?.conditions, 'Ready')?.reason === reason && replica;
    });
  return { metadata, target, source, copy, untilReady };
}

it('keeps a copy like its source, and removes it with its record', async () => {
  const { client } = cluster;
  const { metadata, target, source, copy, untilReady } = await share();
  await client.create(Replica, { metadata, spec: { secretName: 'login', namespaces: [target] } });
  const replica = await untilReady('Reconciled');
  const record = `/records/${replica.metadata.uid}`;
  expect([(await copy())?.data, records.get(record)]).toEqual([source.data, [`${target}/login`]]);

  await client.patch(Secret, source, { data: { password: null } });
  await waitFor('the password to go', async () => !(await copy())?.data?.password);

  await client.delete(Replica, replica);
  await waitFor('the copy to go', async () => !(await copy()));
  expect(records.has(record)).toBe(false);
});

it('copies only to a namespace that accepts it, and takes the copy back', async () => {
  const { metadata, target, copy, untilReady } = await share();
  const spec = { secretName: 'login', namespaces: ['default', target] };
  await cluster.client.create(Replica, { metadata, spec });
  expect((await untilReady('NotAccepted')).status?.copies).toEqual([`${target}/login`]);

  await cluster.kubectl('label', 'namespace', target, `${ACCEPTS_FROM}-`);
  await waitFor('the copy to go', async () => !(await copy()));
});

it('says that the inventory is down, plans the request, and makes it later', async () => {
  const { metadata, target, untilReady } = await share();
  isInventoryDown = true;
  const spec = { secretName: 'login', namespaces: [target] };
  await cluster.client.create(Replica, { metadata, spec });
  const failing = await untilReady('ReconcileFailed');
  expect(failing.status?.conditions?.[0]?.message).toBe('the inventory answered 503');

  const plan = runControllers(cluster, operator, { args: ['plan'] });
  expect(await plan.exited).toBe(2);
  expect(plan.stdout()).toContain(`update inventory record ${failing.metadata.uid}`);

  isInventoryDown = false;
  await cluster.client.patch(Replica, failing, { metadata: { labels: { try: 'now' } } });
  await untilReady('Reconciled');
});

it('converts, tidies and refuses in its webhooks', async () => {
  const { client } = cluster;
  const { v1alpha1 } = Replica.versions;
  const metadata = { namespace: 'default', name: 'old' };
  const old = await client.create(v1alpha1, { metadata, spec: { secret: 's', to: 'b, a,b' } });
  expect(old.spec.to).toBe('a,b');
  expect((await client.get(Replica, metadata))?.spec).toEqual({
    secretName: 's',
    namespaces: ['a', 'b'],
  });
  await expect(client.patch(v1alpha1, old, { spec: { to: 'default' } })).rejects.toThrow(
    'cannot be copied onto itself',
  );
});
