import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { discover, keyOf } from '@outtree/controller-framework';
import {
  Lease,
  Secret,
  ServiceAccount,
  VolumeAttachment,
} from '@outtree/controller-framework/kinds';
import {
  freePort,
  isWrite,
  Kubelets,
  runControllers,
  startCluster,
  startProcess,
  type TestCluster,
  waitFor,
} from '@outtree/controller-framework/testing';
import { kcm } from '@outtree/kcm';
import { beforeAll, describe, expect, it } from 'vitest';
import { type Implementation, kcmCommand } from '../../src/managers.js';
import { startMetricsServer } from '../../src/metrics-server.js';
import { imageOf } from '../../src/parity/fixtures/workloads.js';
import { findServer, RELEASES } from '../../src/programs.js';
import { controllersRequests } from './declared-rights.js';
import { isDocumentedAsMissing, namesIn } from './metric-names.js';

const TENANT = readFileSync(new URL('tenant.yaml', import.meta.url), 'utf8');
const ENDS = [RELEASES[0] ?? '', RELEASES.at(-1) ?? ''];
const LEASE = { namespace: 'kube-system', name: 'kube-controller-manager' };
const BOOKKEEPING = /^(events|leases|tokenreviews|(selfsubject|subject)accessreviews)$/;

describe.each(process.env.OUTTREE_ALL_RELEASES ? RELEASES : ENDS)('on Kubernetes %s', (release) => {
  let cluster: TestCluster;
  let kubelets: Kubelets;
  const scraped: Partial<Record<Implementation, string>> = {};

  beforeAll(async () => {
    const apiServer = await findServer('kube-apiserver', release);
    cluster = await startCluster({ apiServer, audit: true, serviceAccountAdmission: true });
    kubelets = new Kubelets(cluster);
    kubelets.setPods((pod) => (imageOf(pod) === 'finishes' ? 'succeeded' : undefined));
    for (const name of ['node-1', 'node-2']) await kubelets.addNode(name);
    await startMetricsServer(cluster, () => '100m');
    return () => cluster.stop();
  });

  /** Runs a manager with its default controllers, from when it has been through every object. */
  async function under(implementation: Implementation, work: () => Promise<void>) {
    const port = await freePort();
    const { program, args } = await kcmCommand(implementation, cluster, [
      `--secure-port=${port}`,
      '--bind-address=127.0.0.1',
      '--authorization-always-allow-paths=/metrics',
      '--kube-api-qps=500',
      '--allocate-node-cidrs',
      '--cluster-cidr=10.244.0.0/16',
      `--service-account-private-key-file=${cluster.serviceAccountKeyFile}`,
    ]);
    const manager = startProcess(program, args);
    const scrape = () =>
      new Promise<string>((resolve) => {
        const url = `https://127.0.0.1:${port}/metrics`;
        const request = get(url, { rejectUnauthorized: false }, (reply) => resolve(text(reply)));
        request.on('error', () => resolve(''));
      });
    try {
      await manager.waitFor('it has been through its queues', async () => {
        const metrics = await scrape();
        const hasWorked = (queue: string) =>
          new RegExp(`^workqueue_work_duration_seconds_count{name="${queue}"} [1-9]`, 'm').test(
            metrics,
          );
        return (
          ['node_lifecycle_controller', 'serviceaccount'].every(hasWorked) &&
          !/^workqueue_depth.* [1-9]\d*$/m.test(metrics)
        );
      });
      await work();
      scraped[implementation] ??= await scrape();
    } finally {
      await manager.stop();
    }
    // Upstream leaves its Lease to expire.
    const lease = await cluster.client.get(Lease, LEASE);
    if (lease) await cluster.client.delete(Lease, lease);
  }

  async function plan() {
    const flags = ['plan', `--root-ca-file=${cluster.caFile}`];
    const running = runControllers(cluster, kcm, { args: flags });
    await running.exited;
    return running.output();
  }

  async function attachVolume(name: string) {
    const attachment = await waitFor('the attachment', async () =>
      (await cluster.client.list(VolumeAttachment)).find(
        ({ spec }) => spec.source.persistentVolumeName === name,
      ),
    );
    const patch = { status: { attached: true } };
    await cluster.client.patch(VolumeAttachment, attachment, patch, { subresource: 'status' });
  }

  /** Resolves once the manager that runs has done all that ours would. */
  async function addTenant(namespace: string, extra: (kubectl: TestCluster['kubectl']) => unknown) {
    const kubectl = (...args: string[]) => cluster.kubectl(`--namespace=${namespace}`, ...args);
    const file = join(cluster.folder, `${namespace}.yaml`);
    writeFileSync(file, TENANT.replaceAll('NAMESPACE', namespace));
    await kubectl('create', 'namespace', namespace);
    await kubectl('create', '--filename', file);
    await extra(kubectl);
    await attachVolume(namespace);
    await kubectl('wait', '--for=condition=Complete', 'job/done', '--timeout=120s');
    await kubectl('set', 'image', 'deployment/web', 'statefulset/db', 'daemonset/agent', 'main=v2');
    await kubectl('rollout', 'status', 'deployment/web', 'statefulset/db', 'daemonset/agent');
    await expect
      .poll(plan, { interval: 1000 })
      .toBe(`Behaving as Kubernetes ${release}.\nNo changes.\n`);
  }

  /** Shows that the controllers which start last have started, the garbage collector among them. */
  async function collectCanary() {
    const { client } = cluster;
    const namespace = await cluster.createNamespace('canary');
    const ownerReferences = [{ apiVersion: 'v1', kind: 'Secret', name: 'gone', uid: 'gone' }];
    const metadata = { namespace, name: 'canary', ownerReferences };
    await client.create(Secret, { metadata });
    await waitFor('the collector', async () => !(await client.get(Secret, metadata)));
    await waitFor('an account', () => client.get(ServiceAccount, { namespace, name: 'default' }));
    await cluster.kubectl('delete', 'namespace', namespace);
  }

  async function everyVersion() {
    const kinds = (await discover(cluster.client)).kinds.filter(
      ({ preferred, verbs, plural }) =>
        preferred && verbs.includes('watch') && !BOOKKEEPING.test(plural),
    );
    const objects = await Promise.all(kinds.map((kind) => cluster.client.listMetadata(kind)));
    return Object.fromEntries(
      objects.flat().map((each) => [`${each.kind} ${keyOf(each)}`, each.metadata.resourceVersion]),
    );
  }

  it('a swap in and back out writes nothing', { timeout: 400_000 }, async () => {
    await under('upstream', async () => {
      await addTenant('first', async (kubectl) => {
        await kubectl('autoscale', 'deployment/web', '--min=2', '--max=2');
        await kubectl('wait', '--for=condition=ScalingActive', 'hpa/web', '--timeout=120s');
      });
      await collectCanary();
    });

    let settled = await everyVersion();
    await under('ours', async () => {
      await collectCanary();
      const writes = (await cluster.auditLog()).filter(
        (entry) => entry.userAgent.includes('(kcm)') && isWrite(entry),
      );
      const unexpected = writes.filter(
        ({ resource = '', subresource, uri }) =>
          !BOOKKEEPING.test(resource) && subresource !== 'token' && !uri.includes('/canary-'),
      );
      expect(unexpected.map(({ verb, uri }) => `${verb} ${uri}`)).toEqual([]);
      expect(await everyVersion()).toEqual(settled);
      await addTenant('second', () => kubelets.addNode('node-3'));
    });

    settled = await everyVersion();
    await under('upstream', collectCanary);
    // That release writes the condition that it set itself again at every start.
    const own = release === '1.33' && { 'ServiceCIDR kubernetes': expect.any(String) as string };
    expect(await everyVersion()).toEqual({ ...settled, ...own });
  });

  it('makes no request that its controllers do not declare', async () => {
    const requests = controllersRequests(await cluster.auditLog());
    expect(requests.length).toBeGreaterThan(100);
    expect(requests.filter(({ isDeclared }) => !isDeclared).map(({ text }) => text)).toEqual([]);
  });

  it("has upstream's gates, at their stages and defaults", () => {
    const gates = (metrics = '') =>
      metrics.match(/^kubernetes_feature_enabled{name="(?!All[AB]\w+a").*/gm)?.sort();
    expect(gates(scraped.upstream)?.length).toBeGreaterThan(100);
    expect(gates(scraped.ours)).toEqual(gates(scraped.upstream));
  });

  it("has each of upstream's metrics, labels and queues, or the manual says why not", () => {
    const ours = namesIn(scraped.ours);
    const upstream = [...namesIn(scraped.upstream)];
    expect(upstream).toEqual(expect.arrayContaining(['queue deployment', 'workqueue_depth{name}']));
    expect(upstream.filter((name) => !ours.has(name) && !isDocumentedAsMissing(name))).toEqual([]);
    expect([...ours].filter(isDocumentedAsMissing)).toEqual([]);
  });
});
