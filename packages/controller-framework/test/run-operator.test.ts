import { EventEmitter, once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import {
  allow,
  child,
  defineController,
  defineOperator,
  isConditionTrue,
  keyOf,
  type KubeObject,
  mutationWebhook,
  reconcile,
  type Right,
  validationWebhook,
} from '../src/index.js';
import { ConfigMap, Namespace, Secret } from '../src/kinds/index.js';
import {
  type OperatorOptions,
  runControllers,
  runOperator,
  startCluster,
  type TestCluster,
  waitFor,
} from '../src/testing/index.js';
import { Gadget, gadgetConversion } from './gadgets.js';

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await startCluster({
    apiServerFlags: ['--enable-admission-plugins=OwnerReferencesPermissionEnforcement'],
  });
  return () => cluster.stop();
});

const gadgets = defineController({
  name: 'gadgets',
  // In the version that is not stored, so that its cache needs the conversion.
  setup: ({ cache }) =>
    reconcile(cache.of(Gadget.versions.v1alpha1))
      .finalizer('example.com/clean-up', () => undefined)
      .children([ConfigMap], ({ metadata: { name }, spec }) => [
        child(ConfigMap, { metadata: { name }, data: spec }),
      ])
      .status(() => ({ note: 'seen' }))
      .with((gadget, { events }) => events.normal(gadget, 'Seen', 'it was seen')),
});

const definition = {
  name: 'gadget-operator',
  resources: [Gadget],
  controllers: [gadgets],
  webhooks: [
    gadgetConversion,
    validationWebhook(Gadget),
    mutationWebhook(Gadget, (gadget) => {
      gadget.metadata.annotations = { ...gadget.metadata.annotations, 'example.com/seen': 'yes' };
    }),
  ],
};
const operator = defineOperator(definition);

async function start(subject = operator, options?: OperatorOptions) {
  const running = await runOperator(cluster, subject, options);
  onTestFinished(async () => {
    await running.stop();
  });
  return running;
}

// An apply, since a create is sent again after a failed webhook.
const add = (namespace: string, name: string, spec = { min: 1, max: 2 }) =>
  cluster.client.apply(Gadget, { metadata: { namespace, name }, spec }, { fieldManager: 'test' });

const untilReady = (name: { namespace: string; name: string }) =>
  waitFor(`${keyOf(name)} to be ready`, async () => {
    const gadget = await cluster.client.get(Gadget, name);
    return isConditionTrue(gadget?.status?.conditions, 'Ready') && gadget;
  });

it('prints manifests that one kubectl apply takes, and whose pods are restricted', async () => {
  const namespace = 'applied';
  const printing = runControllers(cluster, operator, {
    args: [
      'manifests',
      '--image=example.com/g:1',
      `-n=${namespace}`,
      '--webhook-port=9443',
      '--leader-elect',
    ],
  });
  expect(await printing.exited, printing.output()).toBe(0);
  const file = `${cluster.folder}/manifests.yaml`;
  writeFileSync(file, printing.stdout());
  const applied = await cluster.kubectl('apply', '-f', file);
  expect(applied.match(/^[a-z]+/gm)).toEqual([
    'namespace',
    'customresourcedefinition',
    'serviceaccount',
    'clusterrole',
    'clusterrolebinding',
    'role',
    'rolebinding',
    'service',
    'deployment',
    'poddisruptionbudget',
    'mutatingwebhookconfiguration',
    'validatingwebhookconfiguration',
  ]);
  await cluster.kubectl('label', 'ns', namespace, 'pod-security.kubernetes.io/warn=restricted');
  await cluster.kubectl('delete', 'deployment', '-n', namespace, operator.name);
  await cluster.kubectl('apply', '--warnings-as-errors', '-f', file);
  await cluster.kubectl('delete', '--wait=false', '-f', file);
  await waitFor('the CRD to go', async () => !(await cluster.kubectl('get', 'crds')));
});

it('runs children, status, finalizers, events and webhooks under the generated role', async () => {
  const { client } = cluster;
  const running = await start();
  const metadata = { namespace: await cluster.createNamespace(), name: 'g', labels: { a: 'b' } };
  await client.create(Gadget.versions.v1alpha1, { metadata, spec: { range: '1-3' } });
  const stored = await untilReady(metadata);
  expect(stored).toMatchObject({
    metadata: { labels: { a: 'b' }, annotations: { 'example.com/seen': 'yes' } },
    spec: { min: 1, max: 3 },
    status: { note: 'seen' },
  });
  expect((await client.get(ConfigMap, metadata))?.data).toEqual({ range: '1-3' });
  await waitFor('an event', async () =>
    (await cluster.kubectl('get', 'events', '-n', metadata.namespace)).includes('it was seen'),
  );
  await expect(add(metadata.namespace, 'bad', { min: 2, max: 1 })).rejects.toThrow(
    /denied the request: spec: min must not exceed max/,
  );
  await expect(
    client.update(Gadget.versions.v1alpha1, {
      ...(await client.get(Gadget.versions.v1alpha1, metadata))!,
      spec: { range: 'confidential' },
    }),
  ).rejects.toThrow('confidential is no range');
  expect(running.output()).toMatch(/A webhook failed.*gadgets\.ts/);
  expect(running.output()).not.toContain('confidential');

  await client.delete(Gadget, stored);
  await waitFor('the finalizer to go', async () => !(await client.get(Gadget, metadata)));
  await expect(
    cluster.kubectl(`--kubeconfig=${running.kubeconfig}`, 'get', 'secrets'),
  ).rejects.toThrow(/"system:serviceaccount:gadget-operator:gadget-operator" cannot list/);
});

async function expectOnlyFinalizersToGo(gadget: KubeObject) {
  const { client } = cluster;
  const metadata = { finalizers: null };
  for (const patch of [
    { metadata, spec: { max: 9 } },
    { metadata: { ...metadata, labels: { a: 'b' } } },
    { metadata: { ...metadata, annotations: null } },
  ])
    await expect(client.patch(Gadget, gadget, patch)).rejects.toThrow('failed calling webhook');
  await client.delete(Gadget, gadget);
  await client.patch(Gadget, gadget, { metadata });
  expect(await client.get(Gadget, gadget.metadata)).toBeUndefined();
}

it('lets finalizers go while away, starts on objects that need its conversion, and fails no request while a replica leaves', async () => {
  const namespace = await cluster.createNamespace();
  const first = await start();
  await untilReady((await add(namespace, 'old')).metadata);
  const gadget = await untilReady((await add(namespace, 'stuck')).metadata);
  await first.stop();
  await expectOnlyFinalizersToGo(gadget);

  // The API server chooses among its connections. Only an open review is sure to be the leader's.
  const review = new EventEmitter();
  const holding = validationWebhook(
    Gadget,
    async ({ metadata }) => {
      if (metadata.name === 'open' && review.emit('opened')) await once(review, 'released');
    },
    { operations: ['CREATE'], timeoutSeconds: 30 },
  );
  const slow = defineOperator({ ...definition, webhooks: [...definition.webhooks, holding] });
  const leader = await start(slow, { args: ['--webhook-shutdown-delay=1s', '-v=4'] });
  const open = add(namespace, 'open');
  await once(review, 'opened');
  const standby = await start(slow, { args: ['-v=4'] });
  expect(standby.output()).not.toContain('Started controller');

  const [leaderLogged, standbyLogged] = [leader.output().length, standby.output().length];
  let [hasLeft, count] = [false, 0];
  void leader.stop().then(() => (hasLeft = true));
  await waitFor('the standby to answer', async () => {
    await add(namespace, `during-${count++}`);
    return standby.output().slice(standbyLogged).includes('Answered a review');
  });
  expect(hasLeft).toBe(false);
  review.emit('released');
  await open;
  while (!hasLeft) await add(namespace, `during-${count++}`);
  expect(leader.output().slice(leaderLogged)).toMatch(/Answered a review.*validate2-gadgets/);
  await untilReady((await add(namespace, 'new')).metadata);
  await cluster.client.deleteCollection(Gadget, namespace);
});

const copier = (name: string, rights: Right[]) =>
  defineOperator({
    name,
    controllers: [
      defineController({
        name: 'copier',
        rights,
        setup: ({ cache }) =>
          reconcile(cache.of(ConfigMap)).with(async ({ metadata }, { client }) => {
            const { namespace, name } = metadata;
            // A refusal that the controller swallows must show too.
            await client.create(Secret, { metadata: { namespace, name } }).catch(() => undefined);
          }),
      }),
    ],
  });

it('fails a test that meets a missing right, and says what to add', async () => {
  const printed = vi.spyOn(console, 'error').mockImplementation(() => undefined);
  onTestFinished(() => printed.mockRestore());
  const metadata = { namespace: await cluster.createNamespace(), name: 'c' };
  const args = [`--namespaces=${metadata.namespace}`];
  const copied = () => waitFor('the copy', () => cluster.client.get(Secret, metadata));
  const remedy = "add allow('create', Secret) to the rights";

  const lacking = await start(copier('copier', []), { args });
  await cluster.client.create(ConfigMap, { metadata });
  await expect(copied()).rejects.toThrow(remedy);
  expect(lacking.output()).toContain(remedy);
  await lacking.stop();

  await start(copier('copier', [allow('create', Secret)]), { args });
  await copied();
  expect(await cluster.kubectl('get', 'clusterroles', '-o=name')).not.toContain('copier');
});

it('fails its stop for a missing right that no wait has met', async () => {
  const printed = vi.spyOn(console, 'error').mockImplementation(() => undefined);
  onTestFinished(() => printed.mockRestore());
  const namespace = await cluster.createNamespace();
  const running = await start(copier('unheeded', []), { args: [`--namespaces=${namespace}`] });
  await cluster.client.create(ConfigMap, { metadata: { namespace, name: 'c' } });
  await expect.poll(() => printed.mock.calls.length).toBe(1);
  await expect(running.stop()).rejects.toThrow('cannot create resource "secrets"');
});

it('follows a selector of namespaces as a shadow, with a role that only reads', async () => {
  const labels = { shadowed: 'yes' };
  const { metadata } = await cluster.client.create(Namespace, {
    metadata: { name: 'shadowed', labels },
  });
  await cluster.client.create(ConfigMap, { metadata: { namespace: metadata.name, name: 'c' } });
  const shadow = await start(copier('shade', [allow('create', Secret)]), {
    args: ['--shadow', '--namespace-selector=shadowed=yes', '--shadow-patience=100ms'],
  });
  await waitFor('the wish', async () =>
    (await (await fetch(`${shadow.healthUrl}/debug/shadow`)).text()).includes('shadowed/c'),
  );
  const role = await cluster.kubectl('get', 'clusterrole', 'shade-shadow.shade', '-o=yaml');
  expect(role).toContain('configmaps');
  expect(role).not.toMatch(/- (create|patch|update|delete)/);
});

it('writes no certificate and opens no port under plan or as a shadow', async () => {
  const guard = defineOperator({
    name: 'guard',
    webhooks: [validationWebhook(ConfigMap, () => undefined)],
  });
  const port = ['--webhook-port=9', '--webhook-address=127.0.0.1'];
  const plan = runControllers(cluster, guard, { args: ['plan', '-v=2', ...port] });
  expect(await plan.exited, plan.output()).toBe(0);
  const shadow = runControllers(cluster, guard, { args: ['--shadow', ...port] });
  await waitFor('the shadow', () => shadow.output().includes('Running as a shadow'));
  expect(await shadow.stop()).toBe(0);
  expect(plan.output() + shadow.output()).not.toContain('webhooks');
  expect(await cluster.client.list(Secret, { namespace: 'default' })).toEqual([]);
});
