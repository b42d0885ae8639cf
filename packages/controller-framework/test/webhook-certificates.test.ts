import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { defineOperator, systemClock, validationWebhook } from '../src/index.js';
import { ConfigMap, CustomResourceDefinition, Secret } from '../src/kinds/index.js';
import { selfSignedCertificate } from '../src/serving/self-signed.js';
import {
  borrowCluster,
  FakeClock,
  runOperator,
  type TestCluster,
  waitFor,
} from '../src/testing/index.js';
import { startLoopbackService } from '../src/testing/loopback-service.js';
import { type Caller, configurationKind } from '../src/webhooks/callers.js';
import { Gadget, gadgetConversion } from './gadgets.js';
import { startReplica } from './webhook-replica.js';

const DAY_MS = 86_400_000;
const Configuration = configurationKind('validate');
const webhooks = [validationWebhook(ConfigMap, ({ data }) => data?.refuse)];

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await borrowCluster();
  return () => cluster.stop();
});

const bundleOf = async (name: string) => {
  const caller = await cluster.client.get<Caller>(Configuration, { name });
  return atob(caller?.webhooks?.[0]?.clientConfig.caBundle ?? '');
};

it('agrees on one certificate among replicas, and rotates it twice with no failed request', async () => {
  const { client, kubeconfig } = cluster;
  const namespace = await cluster.createNamespace();
  const [installation, name] = [{ name: 'rotor', namespace }, `rotor.${namespace}`];
  const service = await startLoopbackService(cluster);
  const entry = {
    name: 'rotor.example.com',
    clientConfig: { url: `${service.url}/validate-configmaps.core` },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['*'] }],
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    sideEffects: 'None',
    admissionReviewVersions: ['v1'],
  };
  const configuration = { metadata: { name }, webhooks: [entry] };
  const stored = await client.create(Configuration, configuration);
  onTestFinished(async () => {
    await client.delete(Configuration, stored);
  });
  // It begins in the past, so that each certificate is valid by the API server's real time.
  const clock = new FakeClock();
  clock.advance(-250 * DAY_MS);
  const replicas = await Promise.all(
    [1, 2, 3].map(() => startReplica({ kubeconfig, installation, webhooks, clock })),
  );
  for (const { port } of replicas) service.ports.add(port);
  const presented = async () => [
    ...new Set(await Promise.all(replicas.map((replica) => replica.certificate()))),
  ];
  // An apply, since a create is sent again after a failed webhook.
  const create = (data = {}) =>
    client.apply(
      ConfigMap,
      { metadata: { namespace, name: randomUUID() }, data },
      { fieldManager: 'test' },
    );
  await waitFor('the webhook to be called', () =>
    create({ refuse: 'no' }).then(
      () => false,
      (error: unknown) => String(error).includes('denied'),
    ),
  );

  const served = await presented();
  expect(served).toHaveLength(1);
  for (const days of [119, 2, 121]) {
    const trustedBefore = await bundleOf(name);
    clock.advance(days * DAY_MS);
    const last = served.at(-1)!;
    const hasTurned = async () => !(await presented()).includes(last);
    do {
      await Promise.all([create(), create(), create(), create()]);
      // For a replica that was in the middle of a look at the jump.
      clock.advance(600_000);
    } while (days !== 119 && !(await hasTurned()));
    const now = await presented();
    expect(now).toHaveLength(1);
    expect(trustedBefore).toContain(now[0]);
    await expect.poll(async () => (await bundleOf(name)) !== trustedBefore).toBe(days !== 119);
    await Promise.all([create(), create(), create(), create()]);
    expect(await bundleOf(name)).toContain(last);
    served.push(...now);
  }
  expect(new Set(served).size).toBe(3);
  expect(await bundleOf(name)).not.toContain(served[0]);
  expect(replicas.map((replica) => replica.output()).join()).not.toMatch(/Cannot|PRIVATE/);
});

it('restores lost bundles and a lost Secret, under its own role', async () => {
  const { client } = cluster;
  const operator = defineOperator({
    name: 'mender',
    resources: [Gadget],
    webhooks: [...webhooks, gadgetConversion],
  });
  const running = await runOperator(cluster, operator, {
    args: [`--namespaces=${await cluster.createNamespace()}`, '-v=2'],
  });
  onTestFinished(async () => {
    await running.stop();
  });
  const bundles = async () => {
    const crd = await client.get(CustomResourceDefinition, Gadget.crd.metadata);
    const ofCrd = crd?.spec.conversion?.webhook?.clientConfig?.caBundle ?? '';
    return [await bundleOf('mender.mender'), atob(ofCrd)];
  };
  const before = await bundles();
  await cluster.kubectl(
    'patch',
    `${Configuration.plural}/mender.mender`,
    '--type=json',
    '--patch=[{"op":"remove","path":"/webhooks/0/clientConfig/caBundle"}]',
  );
  await waitFor('the bundle', async () => (await bundles())[0] === before[0]);

  const name = { namespace: 'mender', name: 'mender-webhooks' };
  await client.delete(Secret, (await client.get(Secret, name))!);
  const cert = atob(
    await waitFor('a new Secret', async () => (await client.get(Secret, name))?.data?.['tls.crt']),
  );
  expect(before[0]).not.toContain(cert);
  await waitFor('new bundles', async () => (await bundles()).every((each) => each.includes(cert)));
  expect(running.output()).toMatch(/"Changed".*resource="Secret".*reason="NoUsableCertificate"/);
});

it('follows a mounted folder, and keeps its certificate while the files do not match', async () => {
  const namespace = await cluster.createNamespace();
  const folder = `${cluster.folder}/${namespace}`;
  const [first, second] = [
    await selfSignedCertificate(systemClock.now()),
    await selfSignedCertificate(systemClock.now()),
  ];
  const clock = new FakeClock();
  const parts = { ...cluster, installation: { name: 'm', namespace }, webhooks, clock, folder };
  await expect(startReplica(parts)).rejects.toThrow(/^--webhook-cert-dir: cannot read .*tls\.crt/);
  mkdirSync(folder);
  writeFileSync(`${folder}/tls.crt`, first.cert);
  writeFileSync(`${folder}/tls.key`, first.key);
  const replica = await startReplica(parts);

  writeFileSync(`${folder}/tls.crt`, second.cert);
  clock.advance(10_000);
  expect((await replica.certificate()).trim()).toBe(first.cert);
  expect(replica.output()).toContain('tls.key is not the key of tls.crt');
  writeFileSync(`${folder}/tls.key`, second.key);
  clock.advance(10_000);
  expect((await replica.certificate()).trim()).toBe(second.cert);
  expect(await cluster.client.list(Secret, { namespace })).toEqual([]);
  await expect(startReplica({ ...parts, port: replica.port })).rejects.toThrow(
    /^--webhook-port: .*EADDRINUSE/,
  );
});
