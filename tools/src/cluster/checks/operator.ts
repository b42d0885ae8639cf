import { deepEqual, equal, rejects } from 'node:assert/strict';
import { once } from 'node:events';
import { copyFile, mkdir, symlink } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { Secret } from '@outtree/controller-framework/kinds';
import { ROOT } from '../../packaging/workspace.js';
import type { RealCluster } from '../real-cluster.js';
import { run } from '../run.js';
import { until } from '../until.js';
import { GATEWAY } from '../vpc.js';
import type { Check } from './check.js';

const NAME = 'secret-replicator';
const IMAGE = `registry.invalid/${NAME}:1`;
const GROUP = 'replicator.example.com';
const TEMPLATE = join(ROOT, 'packages/controller-framework/template');

/** Builds the example as the scaffold's own files would, and resolves to its bundle. */
async function build(cluster: RealCluster): Promise<string> {
  const cwd = join(cluster.folder, NAME);
  await mkdir(cwd);
  await symlink(join(ROOT, 'examples', NAME, 'main.ts'), join(cwd, 'main.ts'));
  await copyFile(join(TEMPLATE, 'Dockerfile'), join(cwd, 'Dockerfile'));
  await run([process.execPath, join(TEMPLATE, 'build.mjs')], { cwd });
  await cluster.buildImage(cwd, IMAGE);
  return join(cwd, 'dist/main.mjs');
}

export const operator: Check = {
  name: 'operator',
  title: 'An operator with webhooks runs from its generated manifests',
  async run(cluster) {
    const { client } = cluster;
    const kubectl = (command: string, input?: string): Promise<string> =>
      cluster.kubectl(command.split(' '), input);
    const requests: string[] = [];
    const inventory = createServer(({ method = '' }, response) => {
      requests.push(method);
      response.end();
    }).listen(0, GATEWAY);
    await once(inventory, 'listening');
    const url = `http://${GATEWAY}:${(inventory.address() as AddressInfo).port}`;
    const flags = [`--image=${IMAGE}`, `--inventory-url=${url}`];
    const manifests = await run([process.execPath, await build(cluster), 'manifests', ...flags]);
    await kubectl('apply --filename=-', manifests);
    const rollout = (verb: string): Promise<string> =>
      kubectl(`--namespace=${NAME} rollout ${verb} deployment/${NAME}`);
    await rollout('status --timeout=4m');

    const metadata = { namespace: 'default', name: 'login' };
    const replicaTo = (to: string): string =>
      JSON.stringify({
        apiVersion: `${GROUP}/v1alpha1`,
        kind: 'Replica',
        metadata,
        spec: { secret: 'login', to },
      });
    const labels = { [`${GROUP}/shared`]: 'true' };
    const source = await client.create(Secret, {
      metadata: { ...metadata, labels },
      stringData: { user: 'shop' },
    });
    await kubectl(`label namespace ${NAME} ${GROUP}/accepts-from=default`);
    // kube-proxy learns of ready pods a moment after they are so.
    await until('its Service to answer', () =>
      kubectl('create --dry-run=server --filename=-', replicaTo(NAME)).catch(() => undefined),
    );
    await rejects(kubectl('create --filename=-', replicaTo('default')), /onto itself/);
    await kubectl('create --filename=-', replicaTo(`${NAME}, ${NAME}`));
    await kubectl('wait replica/login --for=condition=Ready --timeout=2m');
    const copy = (): Promise<Secret | undefined> =>
      client.get(Secret, { namespace: NAME, name: 'login' });
    deepEqual((await copy())?.data, source.data);

    const state = { isRolling: true, reads: 0 };
    await rollout('restart');
    const rolled = rollout('status --timeout=4m').finally(() => (state.isRolling = false));
    const reading = until('the rollout', async () => {
      equal(
        await kubectl(`get replicas.v1alpha1.${GROUP} login --output=jsonpath={.spec.to}`),
        NAME,
      );
      state.reads++;
      return !state.isRolling;
    });
    await Promise.all([rolled, reading]);

    await kubectl('delete replica/login --timeout=2m');
    await until('the copy to go', async () => !(await copy()));
    deepEqual([...new Set(requests)], ['PUT', 'DELETE']);
    await client.delete(Secret, source);
    await kubectl('delete --filename=- --timeout=4m', manifests);
    inventory.close();
    return [
      'its webhooks converted, tidied and refused, with certificates of its own making',
      `none of ${state.reads} converted reads failed while its two pods were replaced`,
      'the copy and the outside record went with their Replica',
    ];
  },
};
