import { expect, it, vi } from 'vitest';
import { ConfigMap, Namespace } from '../src/kinds/index.js';
import { borrowCluster } from '../src/testing/index.js';

it('lends the same servers again, without what the last borrower made or changed', async () => {
  const first = await borrowCluster();
  const namespace = await first.createNamespace();
  await first.client.create(ConfigMap, {
    metadata: { namespace, name: 'held', finalizers: ['example.com/hold'] },
  });
  await first.kubectl('label', 'namespace', 'default', 'touched=yes');
  const cleanUp = vi.fn();
  first.onStop(cleanUp);
  await first.stop();
  await first.stop();
  expect(cleanUp).toHaveBeenCalledOnce();

  const second = await borrowCluster();
  expect(second.url).toBe(first.url);
  expect(await second.client.list(ConfigMap, { namespace })).toEqual([]);
  expect(await second.client.get(Namespace, { name: namespace })).toBeUndefined();
  const standard = await second.client.get(Namespace, { name: 'default' });
  expect(standard?.metadata.labels).toEqual({ 'kubernetes.io/metadata.name': 'default' });
  await second.stop();
});
