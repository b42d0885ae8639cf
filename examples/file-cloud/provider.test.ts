import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Call, type CloudNode, createCall } from '@outtree/cloud-provider-api';
import { conformanceChecks, type TestCloud } from '@outtree/cloud-provider-api/conformance';
import { afterAll, expect, test, vi } from 'vitest';
import type { Machine } from './files.js';
import type { LoadBalancer } from './load-balancers.js';
import { fileCloud } from './provider.js';

const folder = await mkdtemp(join(tmpdir(), 'file-cloud-'));
const path = join(folder, 'cloud.json');
const machines = new Map<string, Machine>();
afterAll(() => rm(folder, { recursive: true }));

const save = () =>
  writeFile(path, JSON.stringify({ region: 'basement', machines: [...machines.values()] }));

function setState({ metadata: { name } }: CloudNode, state: Machine['state']) {
  machines.set(name, { ...machines.get(name)!, state });
  return save();
}

async function startMachine(zone = 'rack-a') {
  const [name, ip] = [`node-${machines.size + 1}`, `192.0.2.${machines.size + 1}`];
  machines.set(name, { name, ip, zone, state: 'running' });
  await save();
  return { metadata: { name }, spec: { providerID: `file-cloud://${name}` } };
}

const createProvider = (call: Call, clusterName = 'test') =>
  fileCloud.create(
    {
      config: { path, text: '' },
      clusterName,
      log: { info: vi.fn(), warn: vi.fn() },
      clock: { now: Date.now, sleep: (ms, signal) => sleep(ms, undefined, { signal }) },
    },
    call,
  );

const cloud: TestCloud = {
  zone: 'rack-a',
  unknownProviderID: 'file-cloud://unknown',
  createProvider,
  async reset() {
    await rm(folder, { recursive: true });
    await mkdir(folder);
    machines.clear();
    await save();
  },
  startMachine,
  stopMachine: (node) => setState(node, 'shutdown'),
  terminateMachine: (node) => setState(node, 'terminated'),
  startOutage: () => rm(path),
  async snapshot() {
    const files = (await readdir(folder, { recursive: true })).filter((f) => f.endsWith('.json'));
    return Promise.all(files.sort().map(async (f) => [f, await readFile(join(folder, f), 'utf8')]));
  },
  ignoredFields: [],
  startMachineElsewhere: async () => ({ node: await startMachine('rack-b'), zone: 'rack-b' }),
  describeMachine: ({ metadata }) =>
    Promise.resolve({
      addresses: [{ type: 'InternalIP', address: machines.get(metadata.name)!.ip }],
      region: 'basement',
    }),
  async describeLoadBalancer({ metadata }) {
    const text = await readFile(
      join(folder, 'test-load-balancers', `${metadata.uid}.json`),
      'utf8',
    );
    const { listeners, backends } = JSON.parse(text) as LoadBalancer;
    const members = [...machines.values()].filter(({ ip }) => backends.includes(ip));
    return { listeners, backends: members.map(({ name }) => name) };
  },
  addCluster: () =>
    Promise.resolve({ createProvider: (call) => createProvider(call, 'other'), startMachine }),
  // A folder has no pages, so a few of each resource will do.
  shortenPages: () => Promise.resolve(1),
};

const checks = await conformanceChecks(cloud);
for (const { name, run } of checks) test(name, run);
for (const { name, reason } of checks.skipped) test.todo(`${name} (${reason})`);

const call = createCall({ signal: new AbortController().signal });

test('reads the sample, also as Windows saves it', async () => {
  const sample = await readFile(new URL('cloud.json', import.meta.url), 'utf8');
  await writeFile(path, `\uFEFF${sample.replaceAll('\n', '\r\n')}`);
  const { zones } = await createProvider(call);
  expect(await zones!.placement({ metadata: { name: 'node-2' } }, call)).toEqual({
    region: 'basement',
    zone: 'rack-b',
  });
});

test.each([
  ['', 'JSON'],
  ['{ "region": "basement" }', 'give a "region" and a list of "machines"'],
  ['{ "region": "basement", "machines": [{ "name": "a" }] }', 'machines[0] needs'],
])('refuses to start on %j', async (text, problem) => {
  await writeFile(path, text);
  await expect(createProvider(call)).rejects.toMatchObject({ name: 'CloudConfigError' });
  await expect(createProvider(call)).rejects.toThrow(problem);
});
