import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { request as send, type RequestOptions } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { TLSSocket } from 'node:tls';
import { assert, beforeAll, expect, it, onTestFinished } from 'vitest';
import { defineController, reconcile } from '../src/index.js';
import { ConfigMap, Namespace } from '../src/kinds/index.js';
import { freePort, runControllers, startCluster, type TestCluster } from '../src/testing/index.js';
import { issue, type Issued } from './certificates.js';

let cluster: TestCluster;
let clientCa: Issued;
let proxyCa: Issued;

beforeAll(async () => {
  [clientCa, proxyCa] = [await issue('CN=clients'), await issue('CN=proxies')];
  cluster = await startCluster({ users: { nobody: [], scraper: ['system:monitoring'] } });
  return () => cluster.stop();
});

function file(name: string, content: string) {
  writeFileSync(join(cluster.folder, name), content);
  return join(cluster.folder, name);
}

const failing = defineController({
  name: 'failing',
  setup: ({ cache }) =>
    reconcile(cache.of(Namespace)).with(({ metadata }) => {
      if (metadata.name === 'default') throw new Error('it cannot be done');
    }),
});

const delegated = (kubeconfig = cluster.kubeconfig) => [
  `--authentication-kubeconfig=${kubeconfig}`,
  `--authorization-kubeconfig=${kubeconfig}`,
];

async function serve(...args: string[]) {
  const port = await freePort();
  const running = runControllers(cluster, [failing], {
    args: [`--secure-port=${port}`, '--bind-address=127.0.0.1', ...args],
  });
  onTestFinished(() => running.stop().then(() => undefined));
  await expect.poll(() => running.output()).toContain('Started controller');
  const fetch = async (path: string, options: RequestOptions = {}, body = '') => {
    const request = send({
      host: '127.0.0.1',
      port,
      path,
      rejectUnauthorized: false,
      agent: false,
      ...options,
    }).end(body);
    const [reply] = (await once(request, 'response')) as [IncomingMessage];
    const { socket } = reply;
    assert(socket instanceof TLSSocket);
    const served = {
      subject: socket.getPeerX509Certificate()?.subject,
      cipher: socket.getCipher().standardName,
    };
    return { ...served, status: reply.statusCode, body: await text(reply) };
  };
  return Object.assign(fetch, { output: () => running.output() });
}

const bearer = (token: string) => ({ headers: { authorization: `Bearer ${token}` } });
const holding = ({ cert, key }: Issued, headers = {}) => ({ cert, key, headers });

it('serves health to all, and the rest only to those who may read it', async () => {
  const fetch = await serve(...delegated(), '--disabled-metrics=workqueue_adds_total');
  for (const path of ['/healthz', '/livez', '/readyz'])
    expect(await fetch(path)).toMatchObject({ status: 200, body: 'ok' });
  expect((await fetch('/readyz?verbose')).body).toContain('[+]watch-namespaces ok');
  const statuses = (path: string) =>
    Promise.all(
      [
        {},
        bearer('wrong'),
        ...['nobody', 'scraper', 'admin'].map((user) => bearer(cluster.tokenOf(user))),
      ].map(async (caller) => (await fetch(path, caller)).status),
    );
  expect(await statuses('/metrics')).toEqual([403, 401, 403, 200, 200]);
  expect(await statuses('/healthz/../configz')).toEqual([403, 401, 403, 403, 200]);
  expect(await statuses('/debug/reconciles')).toEqual([403, 401, 403, 403, 200]);

  const read = async (path: string) => (await fetch(path, bearer(cluster.tokenOf('admin')))).body;
  expect(await read('/metrics')).toContain('workqueue_retries_total{name="failing"}');
  expect(await read('/metrics')).not.toContain('workqueue_adds_total');
  expect(JSON.parse(await read('/configz'))).toMatchObject({
    'test.config.k8s.io': { 'leader-elect': 'false', 'kube-api-burst': '30' },
  });
  expect(JSON.parse(await read('/debug/reconciles'))).toMatchObject([
    {
      controller: 'failing',
      key: 'default',
      error: 'it cannot be done',
      nextRetry: expect.any(String) as string,
    },
  ]);
});

it('changes the log level while it runs, for those who may', async () => {
  const fetch = await serve(...delegated());
  const put = (user: string, body: string) =>
    fetch('/debug/flags/v', { method: 'PUT', ...bearer(cluster.tokenOf(user)) }, body);
  expect(await put('scraper', '4')).toMatchObject({ status: 403 });
  expect(await put('admin', `4${' '.repeat(1000)}`)).toMatchObject({ status: 400 });
  expect(fetch.output()).not.toContain('"Reconciled"');

  expect(await put('admin', '4\n')).toMatchObject({
    status: 200,
    body: 'successfully set klog.logging.verbosity to 4\n',
  });
  const key = await cluster.createNamespace();
  await expect.poll(fetch.output).toContain(`"Reconciled" controller="failing" key="${key}"`);
});

it('takes a client certificate only from its authority, and headers only from an allowed proxy', async () => {
  const fetch = await serve(
    ...delegated(),
    `--client-ca-file=${file('clients.crt', clientCa.cert)}`,
    `--requestheader-client-ca-file=${file('proxies.crt', proxyCa.cert)}`,
    '--requestheader-allowed-names=front',
  );
  const scraper = 'CN=prometheus, O=system:monitoring';
  const headers = { 'x-remote-user': 'alice', 'x-remote-group': 'system:monitoring' };
  const callers = {
    scraper: holding(await issue(scraper, clientCa)),
    powerless: holding(await issue('CN=someone', clientCa)),
    expired: holding(await issue(scraper, clientCa, { hoursLeft: -1 })),
    'for a server': holding(await issue(scraper, clientCa, { usage: '1.3.6.1.5.5.7.3.1' })),
    'from a namesake authority': holding(await issue(scraper, await issue('CN=clients'))),
    "from the proxies' authority": holding(await issue(scraper, proxyCa)),
    proxy: holding(await issue('CN=front', proxyCa), headers),
    'other proxy': holding(await issue('CN=other', proxyCa), headers),
    'client with headers': holding(await issue('CN=front', clientCa), headers),
    'bare headers': { headers },
  };
  const statuses = await Promise.all(
    Object.entries(callers).map(async ([name, caller]) => [
      name,
      (await fetch('/metrics', caller)).status,
    ]),
  );
  expect(Object.fromEntries(statuses)).toEqual({
    scraper: 200,
    powerless: 403,
    expired: 401,
    'for a server': 401,
    'from a namesake authority': 401,
    "from the proxies' authority": 401,
    proxy: 200,
    'other proxy': 401,
    'client with headers': 403,
    'bare headers': 403,
  });
});

it('takes the authorities that no flag gives from the cluster, unless told not to', async () => {
  const published = { namespace: 'kube-system', name: 'extension-apiserver-authentication' };
  await cluster.client.apply(
    ConfigMap,
    { metadata: published, data: { 'client-ca-file': clientCa.cert } },
    { fieldManager: 'test', force: true },
  );
  const admin = holding(await issue('CN=root, O=system:masters', clientCa));
  expect((await (await serve(...delegated()))('/metrics', admin)).status).toBe(200);
  expect(
    (await (await serve(...delegated(), '--authentication-skip-lookup'))('/metrics', admin)).status,
  ).toBe(403);

  const forbidden = runControllers(cluster, [], {
    args: [`--secure-port=${await freePort()}`, ...delegated(cluster.kubeconfigFor('nobody'))],
  });
  expect([await forbidden.exited, forbidden.output()]).toEqual([
    1,
    expect.stringContaining('extension-apiserver-authentication-reader'),
  ]);
});

it('follows its certificate and its authorities as their files change', async () => {
  const writePair = ({ cert, key }: Issued) => [
    `--tls-cert-file=${file('serving.crt', cert)}`,
    `--tls-private-key-file=${file('serving.key', key)}`,
  ];
  const fetch = await serve(
    ...writePair(await issue('CN=first')),
    `--client-ca-file=${file('clients.crt', clientCa.cert)}`,
  );
  const successor = await issue('CN=successor');
  const [old, current] = [
    holding(await issue('CN=a, O=system:masters', clientCa)),
    holding(await issue('CN=a, O=system:masters', successor)),
  ];
  expect(await fetch('/metrics', old)).toMatchObject({ subject: 'CN=first', status: 200 });

  writePair(await issue('CN=second'));
  file('clients.crt', `\ufeff${successor.cert.replaceAll('\n', '\r\n  ')}`);
  await expect
    .poll(() => fetch('/metrics', current))
    .toMatchObject({ subject: 'CN=second', status: 200 });
  expect((await fetch('/metrics', old)).status).toBe(401);
});

it('follows a kubeconfig whose credentials change', async () => {
  const kubeconfig = cluster.kubeconfigFor('nobody');
  const running = runControllers(cluster, [failing], { args: [`--kubeconfig=${kubeconfig}`] });
  onTestFinished(() => running.stop().then(() => undefined));
  await expect.poll(() => running.output()).toContain('forbidden');
  writeFileSync(kubeconfig, readFileSync(cluster.kubeconfig));
  await expect.poll(() => running.output()).toContain('Started controller');
});

it('honours the TLS version, the cipher suites, certificates by host name and the folder for its own', async () => {
  const named = await issue('CN=named');
  const suite = 'TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384';
  const folder = `--cert-dir=${join(cluster.folder, 'own')}`;
  const fetch = await serve(
    folder,
    `--tls-cipher-suites=${suite},TLS_RSA_WITH_RC4_128_SHA`,
    `--tls-sni-cert-key=${file('named.crt', named.cert)},${file('named.key', named.key)}:*.example.com`,
  );
  expect(await fetch('/healthz', { maxVersion: 'TLSv1.2' })).toMatchObject({
    cipher: suite,
    subject: 'CN=localhost',
  });
  await expect(
    fetch('/healthz', { maxVersion: 'TLSv1.2', ciphers: 'ECDHE-ECDSA-AES128-GCM-SHA256' }),
  ).rejects.toThrow();
  expect(await fetch('/healthz', { servername: 'a.example.com' })).toMatchObject({
    subject: 'CN=named',
  });

  const strict = await serve(folder, '--tls-min-version=VersionTLS13');
  await expect(strict('/healthz', { maxVersion: 'TLSv1.2' })).rejects.toThrow();
  const ca = readFileSync(join(cluster.folder, 'own', 'test.crt'));
  expect((await strict('/healthz', { ca, rejectUnauthorized: true })).status).toBe(200);
});
