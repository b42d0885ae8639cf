import { isConditionTrue } from '@outtree/controller-framework';
import { ConfigMap } from '@outtree/controller-framework/kinds';
import { runOperator, startCluster, waitFor } from '@outtree/controller-framework/testing';
import { expect, it, onTestFinished } from 'vitest';
import { Greeting, operator } from './operator.js';

// The first run may have to install etcd and kube-apiserver.
it('keeps the message in a ConfigMap', { timeout: 600_000 }, async () => {
  const cluster = await startCluster();
  onTestFinished(() => cluster.stop());
  const { client } = cluster;
  await runOperator(cluster, operator);

  const metadata = { namespace: 'default', name: 'first' };
  await client.create(Greeting, { metadata, spec: {} });
  await waitFor('it to be ready', async () =>
    isConditionTrue((await client.get(Greeting, metadata))?.status?.conditions, 'Ready'),
  );
  expect((await client.get(ConfigMap, metadata))?.data).toEqual({ message: 'Hello' });
});
