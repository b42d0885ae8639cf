import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { text } from 'node:stream/consumers';
import { mapConcurrently } from '@outtree/controller-framework';
import { ConfigMap, Secret } from '@outtree/controller-framework/kinds';
import {
  freePort,
  startCluster,
  startProcess,
  type TestCluster,
} from '@outtree/controller-framework/testing';
import { beforeAll, expect, it } from 'vitest';
import { upTo } from '../src/bench/benchmark.js';
import { usageOf } from '../src/bench/usage.js';
import { kcmCommand } from '../src/managers.js';

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await startCluster();
  return () => cluster.stop();
});

/** Runs kcm with every default controller until it has cached this many Secrets and ConfigMaps. */
async function runUntilCached(count: number) {
  const port = await freePort();
  const flags = [
    `--secure-port=${port}`,
    '--bind-address=127.0.0.1',
    '--authorization-always-allow-paths=/metrics',
    `--service-account-private-key-file=${cluster.serviceAccountKeyFile}`,
  ];
  const { program, args } = await kcmCommand('ours', cluster, flags);
  const kcm = startProcess(program, args);
  cluster.onStop(() => kcm.stop());
  let metrics = '';
  await kcm.waitFor('its caches are filled', async () => {
    if (!kcm.output().includes('Serving HTTPS')) return false;
    const request = get({ host: '127.0.0.1', port, path: '/metrics', rejectUnauthorized: false });
    metrics = await text(((await once(request, 'response')) as [IncomingMessage])[0]);
    const cached = (resource: string) =>
      Number(new RegExp(`cache_objects\\{resource="${resource}"\\} (\\d+)`).exec(metrics)?.[1]);
    return (
      cached('secrets') >= count &&
      cached('configmaps') >= count &&
      cached('roles.rbac.authorization.k8s.io') > 0
    );
  });
  const { peakMiB } = usageOf(kcm);
  expect(await kcm.stop('SIGTERM')).toBe(0);
  return { metrics, peakMiB };
}

it("serves the metrics of kubernetes-mixin's dashboard and alerts", async () => {
  const { metrics } = await runUntilCached(0);
  const series = [
    /^workqueue_adds_total\{name="deployment"/m,
    /^workqueue_depth\{name="replicaset"/m,
    /^workqueue_queue_duration_seconds_bucket\{.*name="serviceaccount"/m,
    /^rest_client_requests_total\{code="200"/m,
    /^rest_client_request_duration_seconds_bucket\{.*verb="GET"/m,
    /^process_resident_memory_bytes \d/m,
    /^process_cpu_seconds_total \d/m,
    /^kubernetes_build_info\{.*git_version="v1\.34\./m,
    /^leader_election_master_status\{name="kube-controller-manager"} 1/m,
  ];
  expect(series.filter((pattern) => !pattern.test(metrics))).toEqual([]);
});

it('needs no more memory for 200 MiB of Secrets and ConfigMaps than their number calls for', async () => {
  const before = await runUntilCached(0);
  const data = { large: 'AAAA'.repeat(128 * 1024) };
  await mapConcurrently(upTo(200), 4, async (number) => {
    const metadata = { namespace: 'default', name: `large-${number}` };
    await cluster.client.create(ConfigMap, { metadata, data });
    await cluster.client.create(Secret, { metadata, data });
  });
  expect((await runUntilCached(200)).peakMiB - before.peakMiB).toBeLessThan(40);
});
