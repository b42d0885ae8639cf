import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { beforeAll, beforeEach, expect, it } from 'vitest';
import {
  allow,
  defineOperator,
  mutationWebhook,
  type StringMap,
  validationWebhook,
} from '../src/index.js';
import { ConfigMap, Node, Pod, Secret } from '../src/kinds/index.js';
import {
  borrowCluster,
  freePort,
  runControllers,
  runOperator,
  type RunningOperator,
  type TestCluster,
} from '../src/testing/index.js';

const operator = defineOperator({
  name: 'guard',
  rights: [allow('get', Secret)],
  prepare: () => ({ policy: 'the policy' }),
  webhooks: [
    validationWebhook(
      ConfigMap,
      async ({ data = {}, metadata }, admission, { policy }: { policy: string }) => {
        const { operation, oldObject, user, dryRun, warn, reader } = admission;
        if (data.parse) JSON.parse(data.parse);
        if (data.hang) await new Promise(() => undefined);
        if (data.warn) warn(data.warn);
        const secret = data.secret && { namespace: metadata.namespace, name: data.secret };
        return [
          data.tell && `${operation} by ${user.username} of ${oldObject?.data?.tell} ${dryRun}`,
          operation === 'DELETE' && data.keep && `${policy} keeps it`,
          secret && !(await reader.get(Secret, secret)) && 'there is no such Secret',
        ];
      },
      { operations: ['CREATE', 'UPDATE', 'DELETE'], timeoutSeconds: 2 },
    ),
    validationWebhook(
      ConfigMap,
      ({ data }) => {
        if (data?.lenient) throw new Error('broken');
      },
      { failurePolicy: 'Ignore' },
    ),
    mutationWebhook(Pod, (pod) => {
      pod.metadata.annotations ??= {};
      pod.metadata.annotations['example.com/a-b'] = 'added';
      delete pod.metadata.labels?.['example.com/gone'];
      if (!pod.spec.containers.some(({ name }) => name === 'sidecar'))
        pod.spec.containers.push({ name: 'sidecar', image: 'sidecar' });
    }),
    validationWebhook(Node, () => 'no Nodes'),
  ],
});

let cluster: TestCluster;
let running: RunningOperator;
let namespace: string;
beforeAll(async () => {
  cluster = await borrowCluster();
  running = await runOperator(cluster, operator);
  return () => cluster.stop();
});
beforeEach(async () => {
  namespace = await cluster.createNamespace();
});

// An apply, since a create is sent again after a failed webhook.
const create = (data: StringMap, where = namespace, finalizers?: string[]) =>
  cluster.client.apply(
    ConfigMap,
    { metadata: { namespace: where, name: 'c', finalizers }, data },
    { fieldManager: 'test' },
  );
const kubectlCreate = (...args: string[]) =>
  cluster.kubectl('create', 'configmap', 'k', '-n', namespace, ...args);

it('tells a validation the operation, the user, the old object and a dry run', async () => {
  await expect(kubectlCreate('--from-literal=tell=a', '--dry-run=server')).rejects.toThrow(
    'denied the request: CREATE by admin of undefined true',
  );
  const stored = await create({ tell: '' });
  await expect(cluster.client.patch(ConfigMap, stored, { data: { tell: 'b' } })).rejects.toThrow(
    'UPDATE by admin of  false',
  );
});

it('guards a deletion, with what prepare made', async () => {
  await expect(cluster.client.delete(ConfigMap, await create({ keep: 'yes' }))).rejects.toThrow(
    'the policy keeps it',
  );
});

it('shows warnings, and reads live', async () => {
  await expect(
    kubectlCreate('--from-literal=warn=two\nlines', '--warnings-as-errors'),
  ).rejects.toThrow('Warning: two lines');
  await expect(create({ secret: 's' })).rejects.toThrow('there is no such Secret');
  await cluster.client.create(Secret, { metadata: { namespace, name: 's' } });
  await create({ secret: 's' });
});

it('patches what a mutation changed, and keeps a number that JavaScript cannot hold', async () => {
  const tolerations = [{ operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 2n ** 62n }];
  const { metadata, spec } = await cluster.client.create(Pod, {
    metadata: { namespace, name: 'p', labels: { 'example.com/gone': '', kept: '' } },
    spec: { containers: [{ name: 'main', image: 'main' }], tolerations },
  });
  expect([metadata.labels, metadata.annotations]).toEqual([
    { kept: '' },
    { 'example.com/a-b': 'added' },
  ]);
  expect(spec.containers.map(({ name }) => name)).toEqual(['main', 'sidecar']);
  expect(spec.tolerations).toEqual(tolerations);
});

it('fails only the request that throws or hangs, and logs nothing of its object', async () => {
  const hanging = expect(create({ hang: 'confidential' })).rejects.toThrow('timed out after 1.75s');
  await expect(create({ parse: 'confidential' })).rejects.toThrow(/failed calling.*confidential/);
  await create({ lenient: 'confidential' });
  await hanging;
  expect(running.output()).toMatch(/A webhook failed.*SyntaxError/);
  expect(running.output()).toMatch(/A webhook failed.*timed out/);
  expect(running.output()).not.toContain('confidential');
  expect(await (await fetch(`${running.healthUrl}/metrics`)).text()).toContain(
    'webhook_request_duration_seconds_count{webhook="validate-configmaps.core",result="failed"} 2',
  );
});

it("spares its own namespace, the cluster's, and the Nodes that kubelets register", async () => {
  await create({ tell: 'a' }, running.namespace);
  await create({ tell: 'a' }, 'kube-system');
  await expect(cluster.client.create(Node, { metadata: { name: 'n' } })).rejects.toThrow(
    'no Nodes',
  );
  const file = `${cluster.folder}/node.json`;
  writeFileSync(file, JSON.stringify({ apiVersion: 'v1', kind: 'Node', metadata: { name: 'n' } }));
  const asKubelet = ['--as=system:node:n', '--as-group=system:nodes', '--as-group=system:masters'];
  await cluster.kubectl('create', '-f', file, ...asKubelet);
});

it('lets the finalizers of an object that became invalid go, and nothing else', async () => {
  const { client } = cluster;
  const secret = await client.create(Secret, { metadata: { namespace, name: 's' } });
  const stored = await create({ secret: 's' }, namespace, ['example.com/f']);
  await client.delete(ConfigMap, stored);
  await client.delete(Secret, secret);
  const metadata = { finalizers: null };
  await expect(client.patch(ConfigMap, stored, { metadata, data: { a: 'b' } })).rejects.toThrow(
    'there is no such Secret',
  );
  await client.patch(ConfigMap, stored, { metadata });
  expect(await client.get(ConfigMap, stored.metadata)).toBeUndefined();
});

it('is alive and not ready while it cannot get a certificate', async () => {
  const [health, port] = [await freePort(), await freePort()];
  const rightless = runControllers(cluster, operator, {
    args: [
      `--kubeconfig=${cluster.kubeconfigFor('system:kube-scheduler')}`,
      ...['--health-address=127.0.0.1', `--health-port=${health}`, '--webhook-shutdown-delay=0s'],
      ...['--webhook-address=127.0.0.1', `--webhook-port=${port}`],
    ],
  });
  await expect.poll(() => rightless.output()).toMatch(/Cannot keep the certificate.*forbidden/);
  await expect.poll(() => rightless.output()).toContain('Serving HTTP');
  const statusOf = async (path: string) =>
    (await fetch(`http://127.0.0.1:${health}${path}`)).status;
  expect(await Promise.all(['/healthz', '/readyz', '/readyz/webhooks'].map(statusOf))).toEqual([
    200, 500, 500,
  ]);
  expect(await rightless.stop()).toBe(0);
});

it.each([
  ['/validate-configmaps.core', 'confidential', 400],
  ['/validate-configmaps.core', 'null', 400],
  ['/validate-configmaps.core', '{"request":{"uid":"u","object":{"kind":"Pod"}}}', 500],
  ['/validate-configmaps.core', 20 * 2 ** 20 + 1, 413],
  ['/other', '{}', 404],
])('answers %s with the body %s by %i', async (path, body, status) => {
  const port = /Serving webhooks.* port=(\d+)/.exec(running.output())![1];
  const sending = request({
    host: '127.0.0.1',
    port,
    path,
    method: 'POST',
    rejectUnauthorized: false,
  });
  // It is sent with no length, and not ended.
  if (typeof body === 'number') sending.write(Buffer.alloc(body));
  else sending.end(body);
  const [reply] = (await once(sending, 'response')) as [IncomingMessage];
  sending.on('error', () => undefined).destroy();
  expect(reply.statusCode).toBe(status);
  expect(running.output()).not.toContain('confidential');
});
