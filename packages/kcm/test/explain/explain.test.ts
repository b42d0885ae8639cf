import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { discover } from '@outtree/controller-framework';
import {
  ClusterRole,
  ClusterRoleBinding,
  ConfigMap,
  Namespace,
  Node,
  Pod,
  Secret,
  Service,
  VolumeAttachment,
} from '@outtree/controller-framework/kinds';
import {
  FakeClock,
  type InProcess,
  isWrite,
  runControllers,
} from '@outtree/controller-framework/testing';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { parse, stringify } from 'yaml';
import { APIService } from '../../src/controllers/housekeeping/served-kinds.js';
import { attachmentName } from '../../src/controllers/storage/disks.js';
import { kcm } from '../../src/index.js';
import { cluster, proxy, useCluster } from '../cluster.js';
import { cases, PASSWORD } from './cases.js';
import { addNode, DRIVER, HOLD, place, unready } from './objects.js';

useCluster();

interface Cause {
  object: { kind: string; name: string };
  reason: string;
  message: string;
  remedy?: string;
}

const RBAC = 'rbac.authorization.k8s.io';
const moreWays = new Map<string, string>();
let manager: InProcess;
let reader: string;

/** The administrator's kubeconfig, acting as another user or with a namespace in its context. */
function kubeconfig(name: string, user: object, context: object = {}) {
  const config = parse(readFileSync(proxy.kubeconfigFor(), 'utf8')) as Record<
    string,
    Record<string, object>[]
  >;
  Object.assign(config.users![0]!.user!, user);
  Object.assign(config.contexts![0]!.context!, context);
  writeFileSync(join(cluster.folder, name), stringify(config));
  return `--kubeconfig=${join(cluster.folder, name)}`;
}

async function explain(args: readonly string[], clock?: FakeClock) {
  const all = ['explain', `--kubeconfig=${proxy.kubeconfigFor()}`, ...args];
  const running = runControllers(cluster, kcm, { args: all, clock });
  return { code: await running.exited, text: running.stdout(), output: running.output() };
}

async function causesOf(...args: string[]) {
  const { code, text, output } = await explain([...args, '--output=json']);
  expect(code, output).toBe(0);
  expect(output).not.toMatch(new RegExp(`${PASSWORD}|${btoa(PASSWORD).slice(0, 16)}`));
  const { causes } = JSON.parse(text) as { causes: Cause[] };
  return causes.map(
    ({ object, reason, message }) => `${object.kind} ${object.name} ${reason}: ${message}`,
  );
}

function later() {
  const clock = new FakeClock();
  clock.advance(12 * 60_000);
  return clock;
}

const matching = (patterns: readonly RegExp[]) =>
  patterns.map((each) => expect.stringMatching(each) as string);

/** Stands in for metrics-server, in all namespaces but one. */
function serveMetrics() {
  proxy.intercept(async ({ url, namespace }) => {
    if (!url.pathname.startsWith('/apis/metrics.k8s.io/') || namespace === 'no-metrics')
      return undefined;
    const items = (await cluster.client.list(Pod, { namespace })).map(({ metadata }) => ({
      metadata,
      timestamp: new Date().toISOString(),
      window: '30s',
      containers: [{ name: 'main', usage: { cpu: '900m', memory: '1Mi' } }],
    }));
    return { json: { items } };
  });
}

beforeAll(async () => {
  const { client } = cluster;
  const rules = [{ apiGroups: ['*'], resources: ['*'], verbs: ['get', 'list', 'watch'] }];
  await client.create(ClusterRole, { metadata: { name: 'reader' }, rules });
  await client.create(ClusterRoleBinding, {
    metadata: { name: 'reader' },
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'reader' },
    subjects: [{ apiGroup: RBAC, kind: 'User', name: 'reader' }],
  });
  reader = kubeconfig('reader', { as: 'reader' });
  serveMetrics();
  await client.patch(Node, await addNode('worker'), { metadata: { labels: { role: 'worker' } } });
  await addNode('spare');
  // Nothing sends heartbeats here.
  const controllers = '--controllers=*,-nodelifecycle,-podgc';
  manager = runControllers(cluster, kcm, {
    args: [`--kubeconfig=${proxy.kubeconfigFor()}`, controllers],
  });
  for (const name of ['worker', 'spare'])
    await cluster.kubectl('taint', 'node', name, 'node.kubernetes.io/not-ready-');
  await Promise.all(
    cases.map(async ({ name, make }) => {
      const way = await make(await place(name));
      if (typeof way === 'string') moreWays.set(name, way);
    }),
  );
});

describe('beside a manager', () => {
  it.each(cases)('names the cause in $name', async ({ name, ask, causes }) => {
    // The manager has to have had its turn.
    for (const target of ask)
      await expect.poll(() => causesOf(target, '-n', name, reader)).toEqual(matching(causes));
    const way = moreWays.get(name);
    if (way) expect(await causesOf(way, reader)).toEqual(matching(causes));
  });

  it('is right that the API server refuses the eviction', async () => {
    const pod = { namespace: 'drain', name: 'web-1' };
    const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: pod };
    await expect(
      cluster.client.writeSubresource('POST', Pod, pod, 'eviction', eviction),
    ).rejects.toThrow('disruption budget');
  });
});

describe('with no manager', () => {
  beforeAll(() => manager.stop().then(() => undefined));

  it.each(cases)(
    'names the cause in $name, and stores nothing',
    async ({ name, ask: [target], causes }) => {
      proxy.requests.length = 0;
      expect(await causesOf(target!, '-n', name)).toEqual(matching(causes));
      const stored = proxy.requests.filter(
        (each) =>
          isWrite(each) &&
          !each.resource.endsWith('reviews') &&
          !each.url.searchParams.has('dryRun'),
      );
      expect(stored).toEqual([]);
    },
  );

  it('prints what the manual shows', async () => {
    const page = readFileSync(new URL('../../../../docs/explain.md', import.meta.url), 'utf8');
    const samples = [...page.matchAll(/```console\n\$ kcm explain(.*)\n([^`]*)```/g)];
    const steady = (text: string) =>
      text.replace(/\b(\d+m)?\d+[ms]\b */g, 'AGE').replace(/web-\w{8,10}(-\w{5})?\b/g, 'web-NAME');
    // A list is sorted by age, in which two objects may differ by a second or not.
    const lines = (text: string, args: string) =>
      args.includes('/') ? steady(text) : steady(text).split('\n').sort();
    expect(samples).not.toHaveLength(0);
    for (const [, args = '', shown = ''] of samples) {
      const { text } = await explain(
        args.trim().split(' '),
        args.includes('/') ? undefined : later(),
      );
      expect(lines(text, args)).toEqual(lines(shown, args));
    }
  });

  it('lists what has been stuck for long enough, with each cause', async () => {
    const list = async (clock: FakeClock | undefined, ...args: string[]) => {
      const { text } = await explain([reader, '-o', 'json', ...args], clock);
      const { stuck } = JSON.parse(text) as {
        stuck: (Cause['object'] & { namespace?: string; cause: Cause })[];
      };
      return stuck.map(
        ({ kind, namespace = '', name, cause }) => `${kind} ${namespace}/${name} ${cause.reason}`,
      );
    };
    const all = await list(later());
    expect(all).toEqual(
      expect.arrayContaining([
        'Namespace /old-shop ForeignFinalizer',
        'ConfigMap foreground/top ForeignFinalizer',
        'PersistentVolumeClaim held-claim/data ClaimInUse',
        'Deployment shop/web CrashLoopBackOff',
        'StatefulSet quota/db FailedCreate',
        'Pod no-attach/db FailedAttachVolume',
        'Service no-pods/web NoPodsSelected',
        'HorizontalPodAutoscaler no-target/web FailedGetScale',
        'CronJob bad-zone/report UnknownTimeZone',
        'Node /dead NodeNotReady',
      ]),
    );
    expect(all.filter((line) => / (suspended|paused|tight-budget)\//.test(line))).toEqual([]);
    expect(await list(later(), '-n', 'shop', '--stuck-for=1h')).toEqual([]);
    expect(await list(later(), '-n', 'no-pods')).toEqual(['Service no-pods/web NoPodsSelected']);
  });

  it('finds a failed detach after which the volume was attached elsewhere, as upstream does', async () => {
    const name = attachmentName({ driver: DRIVER, handle: 'no-detach' }, 'worker');
    const spec = {
      attacher: DRIVER,
      nodeName: 'worker',
      source: { persistentVolumeName: 'no-detach' },
    };
    await cluster.client.create(VolumeAttachment, { metadata: { name }, spec });
    const causes = (await causesOf('pod/new', '-n', 'no-detach')).join();
    expect(causes).toContain('the disk is busy');
    expect(causes).toContain('has yet to attach the volume to worker');
  });

  it('shows the work that nobody does', async () => {
    await (await place('idle')).deployment();
    const { text } = await explain(['deploy/web', '-n', 'idle']);
    expect(text).toMatch(/Would create ReplicaSet idle\/web-[^]*Nobody holds the Lease/);
  });

  it('says that nothing waits for a healthy object, and watches only what its controller reads', async () => {
    proxy.requests.length = 0;
    const { code, text } = await explain([
      'Deployments.apps',
      'web',
      kubeconfig('own', {}, { namespace: 'at-maximum' }),
    ]);
    expect({ code, text }).toEqual({
      code: 0,
      text: 'Deployment at-maximum/web (deployment-controller)\n\nNothing waits, and there is nothing to do.\n',
    });
    const listed = proxy.requests
      .filter(({ verb }) => verb === 'list')
      .map(({ resource }) => resource);
    expect(new Set(listed)).toEqual(new Set(['deployments', 'replicasets', 'pods']));
  });

  it.each([
    [['deploy/wbe', '-n', 'shop'], 'there is no Deployment "wbe" in the namespace "shop"'],
    [['deploymnt/web'], 'the API server has no kind "deploymnt"; did you mean deployment?'],
    [['deploy'], 'expected one object, as KIND/NAME or KIND NAME, and not "deploy"'],
    [['--deleting'], '--deleting needs an object, as KIND/NAME'],
  ])('refuses %j in one line', async (args, message) => {
    expect(await explain(args)).toEqual({ code: 1, text: '', output: `kcm: ${message}\n` });
  });

  it("keeps a tenant's text from driving the terminal", async () => {
    const message = 'gone\u001b[2J\u009b\u202e\nCause: none';
    await (
      await place('tenant')
    ).pod('web', unready({ waiting: { reason: 'ErrImagePull', message } }));
    for (const format of ['text', 'json']) {
      const { text } = await explain(['po/web', '-n', 'tenant', '-o', format]);
      expect(text).toContain('cannot pull shop:2: gone');
      expect(text).not.toMatch(/[^\n -~]|^Cause: none/m);
    }
  });

  it('says what it may not list, and what does not answer', async () => {
    const scheduler = `--kubeconfig=${proxy.kubeconfigFor('system:kube-scheduler')}`;
    const refused = await explain(['sts/db', '-n', 'image', scheduler]);
    expect(refused.text).toMatch(
      /Not seen: controllerrevisions.apps: this identity may not[^]*incomplete/,
    );

    onTestFinished(
      proxy.intercept(({ resource }) => (resource === 'replicasets' ? 'hang' : undefined)),
    );
    const hung = await explain(['deploy/web', '-n', 'shop', '--read-timeout=2s']);
    expect(hung.text).toMatch(
      /Not seen: the lists of deployment-controller: timed out[^]*incomplete/,
    );
    expect([refused.code, hung.code]).toEqual([0, 0]);
  });

  it('shows what a deletion would take, and what another owner keeps', async () => {
    const { add, ownedBy } = await place('cascade');
    const [top, other] = [await add(ConfigMap, 'top'), await add(ConfigMap, 'other')];
    const child = await add(Secret, 'child', {}, { ...ownedBy(top), finalizers: HOLD });
    await add(ConfigMap, 'grandchild', {}, ownedBy(child, top));
    await add(ConfigMap, 'shared', {}, ownedBy(top, other));
    expect(
      (await explain(['cm/top', '-n', 'cascade', '--deleting', reader])).text.split('\n'),
    ).toEqual([
      'Deleting ConfigMap cascade/top would take 2 objects with it:',
      '  Secret cascade/child, with ConfigMap cascade/top, once it is free of example.com/hold',
      '  ConfigMap cascade/grandchild, with Secret cascade/child',
      'ConfigMap cascade/shared would stay, because ConfigMap other owns it too.',
      '',
    ]);
    expect((await explain(['ns/cascade', '--deleting'])).text).toContain('would take 5 objects');
  });

  it('follows a namespace to the aggregated API that is down', async () => {
    const { add, self } = await place('blind');
    await add(Service, 'api', { spec: { selector: { app: 'api' }, ports: [{ port: 443 }] } });
    const service = { namespace: 'blind', name: 'api' };
    const spec = {
      group: 'shop.example.com',
      version: 'v1',
      service,
      groupPriorityMinimum: 1,
      versionPriority: 1,
    };
    const api = await add(APIService, 'v1.shop.example.com', { spec });
    onTestFinished(async () => {
      // The next borrower of this cluster must not find it in discovery.
      await cluster.client.delete(APIService, api);
      await expect.poll(async () => (await discover(cluster.client)).unavailable).toEqual([]);
    });
    await cluster.client.delete(Namespace, self);
    await expect
      .poll(async () => (await causesOf('ns/blind', reader)).slice(0, 2))
      .toEqual(
        matching([/^Service api NoPodsSelected/, /^APIService v1.shop.example.com ApiUnavailable/]),
      );
    expect((await explain(['svc/api', '-n', 'blind', '--deleting'])).text).toContain(
      'Not seen: shop.example.com/v1: the API does not answer',
    );
  });
});
