import { deepEqual, equal, match, ok } from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Pod } from '@outtree/controller-framework/kinds';
import { pinnedProgram } from '@outtree/controller-framework/testing';
import { ETCD_URL, type RealCluster } from '../real-cluster.js';
import { run } from '../run.js';
import { until } from '../until.js';
import type { Check } from './check.js';

const KEY = '/registry/secrets/kube-public/sealed';
const SEALED_WITH_A_LOST_KEY = 'k8s:enc:aescbc:v1:lost:0123456789abcdef';
/** Longer than a minute of failing and the 80 s that kubeadm's liveness probe then takes. */
const FAULT_MS = 150_000;
const PROBE_EVERY_MS = 5000;
/** One for each minute of each of the few ways in which the API server words the failure. */
const MOST_ERROR_LINES = 15;

/** It prints the body and then the status. kubeadm binds the manager to its Node's loopback. */
function probe({ controlPlane }: RealCluster, path: string): Promise<string> {
  const curl = 'curl --silent --insecure --write-out "%{http_code}" "https://127.0.0.1:10257$1"';
  return controlPlane.machine.run(curl, [path]);
}

async function etcdctl(...args: string[]): Promise<void> {
  await run([await pinnedProgram('etcdctl'), `--endpoints=${ETCD_URL}`, ...args]);
}

export const unreadableSecret: Check = {
  name: 'secret',
  title: 'The kubelet leaves the manager alone while a Secret cannot be decrypted',
  async run(cluster) {
    const { client, controlPlane, ours } = cluster;
    const pod = { namespace: 'kube-system', name: `kube-controller-manager-${controlPlane.name}` };
    const container = async (): Promise<string | undefined> =>
      (await client.get(Pod, pod))?.status.containerStatuses?.[0]?.containerID;
    const before = await until("the manager's container", container);
    const since = `--since-time=${new Date().toISOString()}`;

    await etcdctl('put', KEY, SEALED_WITH_A_LOST_KEY);
    for (let waited = 0; waited < FAULT_MS; waited += PROBE_EVERY_MS) {
      await sleep(PROBE_EVERY_MS);
      equal(await probe(cluster, '/healthz'), 'ok200');
    }
    equal(await container(), before, 'the manager was restarted');
    const log = await cluster.kubectl(['logs', '--namespace', pod.namespace, pod.name, since]);
    const errors = log.split('\n').filter((line) => /^[EW].*secret/i.test(line));
    const lines = [
      `/healthz answered 200 for ${FAULT_MS / 1000} s, and the container is the same`,
      `${errors.length} lines of the log are about it`,
    ];
    ok(errors.length > 0, 'the manager did not meet the fault');
    if (ours) {
      ok(errors.length <= MOST_ERROR_LINES, errors.join('\n'));
      const readiness = await probe(cluster, '/readyz');
      match(readiness, /500$/);
      deepEqual(readiness.match(/(?<=^\[-\])\S+/gm), ['watch-secrets']);
      lines.push('/readyz named watch-secrets, until the Secret was removed');
    }

    await etcdctl('del', KEY);
    if (ours) await until('readiness', async () => (await probe(cluster, '/readyz')) === 'ok200');
    return lines;
  },
};
