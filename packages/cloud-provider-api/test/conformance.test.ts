import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { conformanceChecks, type TestCloud } from '../src/conformance/index.js';
import { type Call, createCall, InstanceNotFoundError } from '../src/index.js';
import { type FullProvider, memoryCloud } from './memory-cloud.js';

const sound = memoryCloud((provider) => provider);
const allNames = (await conformanceChecks(sound)).map(({ name }) => name);

async function failuresOf(cloud: TestCloud) {
  const failed: string[] = [];
  for (const { name, run } of await conformanceChecks(cloud)) {
    await run().catch(() => failed.push(name));
  }
  return failed;
}

/** A cloud whose provider has some methods of one capability replaced. */
const broken = <Name extends keyof FullProvider>(
  name: Name,
  replace: (good: FullProvider[Name]) => Partial<FullProvider[Name]>,
) => memoryCloud((all) => ({ ...all, [name]: { ...all[name], ...replace(all[name]) } }));

type Method = (...args: unknown[]) => Promise<unknown>;

/** A cloud whose provider has every method wrapped. */
function wrapped(
  wrap: (
    invoke: (call: Call) => Promise<unknown>,
    call: Call,
    cloud: TestCloud,
  ) => Promise<unknown>,
) {
  const cloud: TestCloud = memoryCloud((provider) => {
    for (const capability of Object.values(provider) as unknown as Record<string, Method>[]) {
      for (const [name, method] of Object.entries(capability)) {
        if (typeof method !== 'function') continue;
        capability[name] = (...args) =>
          wrap((call) => method(...args.slice(0, -1), call), args.at(-1) as Call, cloud);
      }
    }
    return provider;
  });
  return cloud;
}

const { signal } = new AbortController();
const none = () => Promise.resolve([]);
let counter = 0;

const DEFECTS: [defect: string, cloud: TestCloud, caughtBy: RegExp][] = [
  ['ignores the signal', wrapped((invoke) => invoke(createCall({ signal }))), /once aborted/],
  [
    'goes round call.change',
    wrapped((invoke, call) => invoke({ ...call, change: (_, perform) => perform() })),
    /when planning|after a crash at any change/,
  ],
  [
    'swallows errors',
    wrapped((invoke, call) => invoke(call).catch(() => undefined)),
    /outage|rejects for an unknown|without ports|is not found|cannot be listed/,
  ],
  [
    'reports every error as a missing machine',
    wrapped((invoke, call) =>
      invoke(call).catch(() => Promise.reject(new InstanceNotFoundError())),
    ),
    /outage/,
  ],
  [
    'refuses a call that finds its work done',
    wrapped(async (invoke, call, cloud) => {
      const before = await cloud.snapshot();
      const result = await invoke(call);
      return isDeepStrictEqual(await cloud.snapshot(), before)
        ? Promise.reject(new Error('done'))
        : result;
    }),
    /can be repeated/,
  ],
  [
    'untags only machines that exist',
    broken('instanceTags', () => ({ remove: () => Promise.reject(new InstanceNotFoundError()) })),
    /remove succeeds when/,
  ],
  [
    'gives every Node the first machine',
    broken('instances', (good) => ({
      metadata: (_, call) => good.metadata({ metadata: { name: 'node-0' } }, call),
    })),
    /tells machines apart|finds a new Node/,
  ],
  [
    'caches the state of machines',
    broken('instances', (good) => {
      let cached: ReturnType<typeof good.state> | undefined;
      return { state: (node, call) => (cached ??= good.state(node, call)) };
    }),
    /state follows|nor a foreign/,
  ],
  [
    'sets a reserved label',
    broken('zones', () => ({
      placement: () => Promise.resolve({ zone: 'north', labels: { 'node.k8s.io/rack': '1' } }),
    })),
    /Kubernetes reserves/,
  ],
  [
    'removes tags that it was not given',
    broken('instanceTags', (good) => ({
      remove: (node, tags, call) => good.remove(node, { ...tags, kept: '' }, call),
    })),
    /only the given tags/,
  ],
  [
    'never updates a load balancer',
    broken('loadBalancers', (good) => ({
      async ensure(service, nodes, call) {
        const ingress = await good.get(service, call);
        return ingress ? { ingress, unapplied: [] } : good.ensure(service, nodes, call);
      },
    })),
    /change of port|backends follow/,
  ],
  [
    'ignores updateBackends',
    broken('loadBalancers', () => ({ updateBackends: () => Promise.resolve() })),
    /backends follow/,
  ],
  [
    'rewrites a load balancer on every call',
    broken('loadBalancers', (good) => ({
      ensure: (service, nodes, call) =>
        good.ensure(service, [...nodes, { metadata: { name: `${counter++}` } }], call),
    })),
    /settled load balancer|ensure can be repeated/,
  ],
  [
    'cleans up only when it finds the load balancer',
    broken('loadBalancers', (good) => ({
      async delete(service, call) {
        if (await good.get(service, call)) await good.delete(service, call);
      },
    })),
    /unfinished ensure|delete removes everything/,
  ],
  [
    'knows a load balancer by its namespace',
    broken('loadBalancers', (good) => ({
      ensure: ({ metadata, spec }, nodes, call) =>
        good.ensure({ metadata: { ...metadata, uid: metadata.namespace }, spec }, nodes, call),
    })),
    /side by side|get gives what ensure gave/,
  ],
  [
    'lists only the routes of Nodes, and no blackhole',
    broken('routes', (good) => ({
      list: async (nodes, call) =>
        (await good.list(nodes, call)).flatMap((route) =>
          route.nodeName ? { ...route, blackhole: false } : [],
        ),
    })),
    /no Node|no working route/,
  ],
  [
    'deletes every route',
    broken('routes', (good) => ({
      async delete(_, call) {
        for (const route of await good.list([], call)) await good.delete(route, call);
      },
    })),
    /only the given route/,
  ],
  [
    'makes a new volume on a retry',
    broken('volumes', (good) => ({
      create: (request, call) => good.create({ ...request, name: `${counter++}` }, call),
    })),
    /once for each name|volumes: create (can be repeated|finishes)/,
  ],
  [
    'detaches a volume from whichever machine has it',
    broken('volumes', (good) => ({
      async detach(id, node, call) {
        const { providerID } = (await good.describe(id, call)).attachments[0] ?? {};
        await good.detach(id, { ...node, spec: { providerID } }, call);
      },
    })),
    /never taken/,
  ],
  [
    'misreports devices, sizes and labels',
    broken('volumes', (good) => ({
      attach: (id, node, call) => good.attach(id, node, call).then(() => '/dev/sdb'),
      resize: (id, size, call) => good.resize(id, size, call).then(() => size),
      labels: () => Promise.resolve({}),
    })),
    /device of its own|never shrinks|labels give/,
  ],
  ['finds no orphan', broken('orphans', () => ({ list: none })), /vanished Service/],
  [
    'deletes orphans without a fresh read',
    broken('orphans', (good) => ({
      delete: (orphans, _, call) => good.delete(orphans, none, call),
    })),
    /still owns|cannot be listed/,
  ],
  [
    'gives no remedy',
    broken('diagnostics', () => ({
      diagnose: () => Promise.resolve([{ check: 'cloud', status: 'error', message: 'bad' }]),
    })),
    /remedy/,
  ],
];

test('a sound provider passes every check', async () => {
  for (const { run } of await conformanceChecks(sound))
    await expect(run()).resolves.toBe(undefined);
});

test.each(DEFECTS)('a provider fails that %s', async (_, cloud, caughtBy) => {
  const catching = allNames.filter((name) => caughtBy.test(name));
  expect(catching).not.toEqual([]);
  expect(await failuresOf(cloud)).toEqual(expect.arrayContaining(catching));
});

test('every check is shown to catch some defect', () => {
  const unproven = allNames.filter((name) => !DEFECTS.some(([, , caught]) => caught.test(name)));
  expect(unproven).toEqual([]);
});

test('checks only the capabilities that a provider has, and refuses one with none', async () => {
  const checks = await conformanceChecks(memoryCloud(({ routes }) => ({ routes })));
  expect(checks.map(({ name }) => name)).toEqual(allNames.filter((n) => n.startsWith('routes:')));
  await expect(conformanceChecks(memoryCloud(() => ({})))).rejects.toThrow('no capability');
});

test('closes every provider that it starts, also when a check fails', async () => {
  let open = 0;
  const cloud = memoryCloud(({ routes }) => {
    open++;
    return { routes: { ...routes, list: none }, close: () => open-- };
  });
  expect(await failuresOf(cloud)).not.toEqual([]);
  expect(open).toBe(0);
});
