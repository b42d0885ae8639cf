import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import type { Plan } from '@outtree/controller-framework';
import { Endpoints, Lease, Service } from '@outtree/controller-framework/kinds';
import {
  type Fault,
  isWrite,
  runControllers,
  startApiProxy,
} from '@outtree/controller-framework/testing';
import { expect, it, onTestFinished } from 'vitest';
import { kcm as program } from '../src/index.js';
import { cluster, proxy, runKcm, startKcm, useCluster } from './cluster.js';
import { metricsEndpoint, runKcmOn } from './support.js';

const MANAGED_BY = 'endpoints.kubernetes.io/managed-by';

useCluster();

const saying = (minor: number): Fault => ({ json: { major: '1', minor: `${minor}+` } });

function answerVersion(answer: () => Fault | undefined) {
  const cancel = proxy.intercept(({ url }) => (url.pathname === '/version' ? answer() : undefined));
  onTestFinished(cancel);
  return cancel;
}

function unserve(group: string) {
  const isOfGroup = (path: string) => path.startsWith(`/apis/${group}/`);
  const cancel = proxy.intercept(({ url }) =>
    isOfGroup(url.pathname) ? { status: 404 } : undefined,
  );
  onTestFinished(cancel);
  return cancel;
}

const runPlan = (...args: string[]) =>
  runKcmOn(cluster, { args: ['plan', `--kubeconfig=${proxy.kubeconfigFor()}`, ...args] });

async function plan(...args: string[]) {
  const running = runPlan('--output=json', ...args);
  const code = await running.exited;
  return { code, ...(JSON.parse(running.stdout()) as Plan) };
}

async function addService() {
  const metadata = { namespace: await cluster.createNamespace(), name: 'web' };
  const spec = { selector: { app: 'web' }, ports: [{ port: 80 }] };
  await cluster.client.create(Service, { metadata, spec });
  const read = async () => (await cluster.client.get(Endpoints, metadata))?.metadata;
  return { read, label: async () => (await read())?.labels?.[MANAGED_BY] };
}

it('follows an upgrade once no older server answers, and a rollback at once, under one Lease', async () => {
  let [asked, releases] = [0, [32]];
  answerVersion(() => saying(releases[asked++ % releases.length]!));
  const { args, scrape } = await metricsEndpoint();
  const web = await addService();
  const kcm = await startKcm(['--controllers=endpoint', '--leader-elect=true', ...args]);
  const lease = async () => {
    const name = { namespace: 'kube-system', name: 'kube-controller-manager' };
    const { holderIdentity, acquireTime } = (await cluster.client.get(Lease, name))!.spec;
    return { holderIdentity, acquireTime };
  };
  const shown = () => kcm.output().match(/(?<="Behaving as Kubernetes" release=")[\d.]+/g);
  await expect.poll(web.read).toBeDefined();
  const held = await lease();

  [asked, releases] = [0, [33, 33, 33, 32]];
  await expect.poll(() => asked).toBeGreaterThan(3);
  expect([shown(), await web.label()]).toEqual([['1.32'], undefined]);

  releases = [33];
  await expect.poll(web.label, { timeout: 120_000 }).toBe('endpoint-controller');
  const series = (await scrape()).filter((line) => /^(version_info|workqueue_depth)/.test(line));
  expect(series).toEqual([
    expect.stringContaining('emulation="1.33"'),
    expect.stringContaining('name="endpoint"'),
  ]);

  releases = [32];
  await expect.poll(shown).toEqual(['1.32', '1.33', '1.32']);
  await expect.poll(() => kcm.output().match(/Started controller/g)).toHaveLength(3);
  const later = await addService();
  await expect.poll(later.read).toBeDefined();
  expect([await later.label(), await lease()]).toEqual([undefined, held]);
});

// An API server that is starting answers 403 until it has read the roles.
it.each([503, 403])(
  'takes no Lease and writes nothing while the version gets %i',
  async (status) => {
    const mend = answerVersion(() => ({ status }));
    const before = proxy.requests.length;
    const { args, scrape } = await metricsEndpoint();
    const web = await addService();
    const kcm = runKcm(['--controllers=endpoint', '--leader-elect=true', ...args]);
    await expect.poll(() => kcm.output()).toContain("Cannot read the API server's version");
    expect(await scrape()).toContain('kubernetes_healthcheck{name="release",type="readyz"} 0');
    expect(proxy.requests.slice(before).filter(isWrite)).toEqual([]);
    answerVersion(() => saying(31));
    mend();
    await expect.poll(web.read).toBeDefined();
    expect(await web.label()).toBeUndefined();
  },
);

it('runs as 1.34 if the version stays forbidden', async () => {
  answerVersion(() => ({ status: 403 }));
  expect((await startKcm(['--controllers=ttl'])).output()).toContain('so 1.34 is assumed');
});

it('does not wait for that under --emulated-version', async () => {
  answerVersion(() => ({ status: 503 }));
  const kcm = await startKcm(['--controllers=ttl', '--emulated-version=1.35']);
  expect(kcm.output()).toContain('release="1.35" source="--emulated-version"');
});

it.each<[string, Fault]>([
  ['forbids', { status: 403 }],
  ['garbles', { text: '<html>' }],
  ['leaves out', { json: {} }],
])('assumes 1.34 and warns if a proxy %s the version', async (_name, fault) => {
  answerVersion(() => fault);
  const { release, warnings } = await plan('--controllers=ttl');
  expect([release, warnings[0]?.message]).toEqual(['1.34', expect.stringContaining('is assumed')]);
});

it("follows the release in another program that has kcm's controllers", async () => {
  answerVersion(() => saying(32));
  const web = await addService();
  const args = [`--kubeconfig=${proxy.kubeconfigFor()}`, '--controllers=endpoint'];
  const running = runControllers(cluster, program.controllers, { args });
  onTestFinished(() => running.stop().then(() => undefined));
  await expect.poll(web.read).toBeDefined();
  expect(await web.label()).toBeUndefined();
});

it('fails a plan while the server cannot say', async () => {
  answerVersion(() => ({ status: 500 }));
  const kcm = runPlan();
  expect(await kcm.exited).toBe(1);
  expect(kcm.output()).toMatch(/^kcm: cannot read the API server's version: injected 500\n$/m);
});

it('behaves as the nearest release outside the range, and keeps off what is not safe there', async () => {
  answerVersion(() => saying(26));
  const planned = runPlan('--controllers=job');
  expect(await planned.exited).toBe(0);
  expect(planned.stdout().split('\n')).toEqual([
    'Behaving as Kubernetes 1.31.',
    expect.stringMatching(/^Not run: .*job-controller.*not safe before Kubernetes 1.27/),
    expect.stringMatching(/^Warning: release: .* 1.26, outside the supported range/),
    'No changes.',
    '',
  ]);

  const { args, scrape } = await metricsEndpoint();
  const kcm = await startKcm(['--controllers=job,ttl', ...args]);
  expect(kcm.output()).toMatch(/^W.*outside the supported range/m);
  expect(kcm.output()).toMatch(/^W.*"Skipping controller" controller="job-controller"/m);
  expect(await scrape()).toContain('kubernetes_release_supported{release="1.31",server="1.26"} 0');
});

it('waits for a kind that is not served, says so once, stays ready and plans the rest', async () => {
  const serve = unserve('batch');
  const { code, idle, errors } = await plan('--controllers=cronjob,ttl');
  expect([code, errors, idle?.map(({ subject }) => subject).sort()]).toEqual([
    0,
    [],
    ['cronjobs.batch', 'jobs.batch'],
  ]);

  const before = proxy.requests.length;
  const { args, scrape } = await metricsEndpoint();
  const kcm = await startKcm(['--controllers=cronjob,ttl', ...args]);
  const tries = () => proxy.requests.slice(before).filter(({ resource }) => resource === 'jobs');
  await expect.poll(() => tries().length).toBeGreaterThan(2);
  expect(kcm.output().match(/^[WE].*/gm)).toEqual([
    expect.stringMatching(/"Waiting until the API server serves a kind" controller="cronjob/),
  ]);
  const unwell = /^(kubernetes_healthcheck.* 0|cache_failing_seconds.* (?!0$)\S+)$/;
  expect((await scrape()).filter((line) => unwell.test(line))).toEqual([]);
  expect(await scrape()).toContain('cache_unserved{resource="jobs.batch"} 1');
  serve();
  await expect.poll(() => kcm.output()).toContain('"Started controller" controller="cronjob');
});

it('stands by, ready to take over, while a kind is not served', async () => {
  unserve('batch');
  const flags = ['--controllers=cronjob,ttl', '--leader-elect=true'];
  const leader = await startKcm(flags);
  const standby = runKcm(flags);
  await expect.poll(() => standby.output()).toContain('Standing by');
  await leader.stop();
  await expect.poll(() => standby.output()).toContain('"Started controller" controller="ttl');
});

it('keeps its watches while it asks for the release through an HTTP proxy', async () => {
  const api = await startApiProxy(cluster);
  const tunnel = createServer().on('connect', (_request, near) => {
    const far = connect(Number(new URL(api.url).port), '127.0.0.1', () => {
      near.write('HTTP/1.1 200 OK\r\n\r\n');
      near.pipe(far).pipe(near);
    });
    for (const end of [near, far]) end.on('error', () => [near.destroy(), far.destroy()]);
  });
  await once(tunnel.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void tunnel.close());
  const tunnelled = once(tunnel, 'connect');
  const path = api.kubeconfigFor();
  const proxyUrl = `http://127.0.0.1:${(tunnel.address() as AddressInfo).port}`;
  writeFileSync(
    path,
    readFileSync(path, 'utf8').replace(/^ +(?=server:)/m, `$&proxy-url: ${proxyUrl}\n$&`),
  );

  // A newer server among older ones makes it ask often.
  let asked = 0;
  api.intercept(({ url }) => (url.pathname === '/version' ? saying(asked++ ? 35 : 34) : undefined));
  const kcm = runKcmOn(cluster, { args: [`--kubeconfig=${path}`, '--controllers=ttl'] });
  await tunnelled;
  await expect.poll(() => asked).toBeGreaterThan(8);
  expect(kcm.output()).toContain('Started controller');
  expect(api.requests.filter(({ verb }) => verb === 'watch')).toHaveLength(1);
});

it.each([
  ['--emulated-version=1.30', '"1.30" is not a release from 1.31 to 1.37'],
  ['--feature-gates=WorkloadWithJob=true', 'WorkloadWithJob is not implemented'],
  ['--feature-gates=HPAGeneratoin=true', 'unknown gate'],
])('refuses %s in one line', async (flag, message) => {
  const kcm = runKcm([flag]);
  expect(await kcm.exited).toBe(1);
  expect(kcm.output().trimEnd().split('\n')).toEqual([expect.stringContaining(message)]);
});

it("shows the release and that release's defaults on its pages", async () => {
  const { args, read } = await metricsEndpoint();
  await startKcm([
    '--controllers=ttl',
    '--emulated-version=1.31',
    '--tls-curve-preferences=23',
    ...args,
  ]);
  expect(await read('/statusz')).toContain('Emulation version: 1.31\n');
  expect(await read('/flagz')).toContain('\nnode-monitor-grace-period: 40s\n');
  expect(await read('/configz')).toContain('"kind": "KubeControllerManagerConfiguration"');
});

it("starts with any release's gates and flags, and has the gates decide the controllers", async () => {
  const kcm = await startKcm([
    '--controllers=service-cidr-controller,ttl',
    '--emulated-version=1.33',
    '--feature-gates=MultiCIDRServiceAllocator=false,JobPodFailurePolicy=true,MemoryQoS=true',
    '--min-compatibility-version=1.32',
    '--tls-curve-preferences=29',
  ]);
  expect(kcm.output()).toMatch(/"Skipping controller" controller="service-cidr-controller".*gates/);
});
