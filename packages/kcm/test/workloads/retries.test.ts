import type { Kind } from '@outtree/controller-framework';
import { DaemonSet, Node, Pod, ReplicaSet } from '@outtree/controller-framework/kinds';
import { FakeClock } from '@outtree/controller-framework/testing';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { cluster, proxy, startKcm, useCluster } from '../cluster.js';

useCluster();
beforeAll(async () => {
  await cluster.client.create(Node, { metadata: { name: 'node-1' } });
});

const labels = { app: 'web' };
const template = (image: string) => ({
  metadata: { labels },
  spec: { containers: [{ name: 'a', image }], tolerations: [{ operator: 'Exists' }] },
});

/** A workload whose pods were refused until its back-off was at its longest. Time stands still. */
async function longRefused(kind: Kind) {
  const { client } = cluster;
  const namespace = await cluster.createNamespace();
  const clock = new FakeClock(Date.now());
  /** How many more pods of each image are refused. */
  const refusals = { v1: Infinity, v2: 1 };
  let tries = 0;
  onTestFinished(
    proxy.intercept(({ verb, resource, body, ...request }) => {
      if (verb !== 'create' || resource !== 'pods' || request.namespace !== namespace) return;
      tries++;
      return refusals[body.includes('"image":"v2"') ? 'v2' : 'v1']-- > 0
        ? { status: 403 }
        : undefined;
    }),
  );
  const draft = {
    metadata: { namespace, name: 'web' },
    spec: { selector: { matchLabels: labels }, template: template('v1') },
  };
  const workload = await client.create(kind, draft);
  onTestFinished(async () => {
    await client.delete(kind, workload);
  });
  const edit = (patch: object) => client.patch(kind, workload, patch);
  await startKcm([`--controllers=${kind.kind.toLowerCase()}`], clock);
  while (tries < 20) {
    const before = tries;
    await edit({ metadata: { annotations: { tries: String(before) } } });
    await expect.poll(() => tries, { interval: 5 }).toBeGreaterThan(before);
  }
  return {
    clock,
    edit,
    refusals,
    images: async () =>
      (await client.list(Pod, { namespace })).map(({ spec }) => spec.containers[0]?.image),
  };
}

it.each([ReplicaSet, DaemonSet])(
  "a mended $kind whose first pod is refused gets another try from its status' write",
  async (kind) => {
    const { edit, images } = await longRefused(kind);
    await edit({ spec: { template: template('v2') } });
    await expect.poll(images).toEqual(['v2']);
  },
);

it('a burst of changes that all fail does not put off the retry that was due', async () => {
  const { clock, refusals, images } = await longRefused(ReplicaSet);
  refusals.v1 = 0;
  await expect.poll(() => (clock.advance(5), images())).toEqual(['v1']);
});
