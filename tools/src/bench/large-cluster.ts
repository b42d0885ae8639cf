// Through the API server, 150,000 pods take a quarter of an hour. So upstream settles one Node and
// one Deployment, and their stored bytes are copied in etcd under other names of the same length.
import { randomUUID } from 'node:crypto';
import { type KubeObject, keyOf } from '@outtree/controller-framework';
import { Deployment, Namespace, Node, Pod, ReplicaSet } from '@outtree/controller-framework/kinds';
import { type TestCluster, waitFor } from '@outtree/controller-framework/testing';
import { type Size, upTo } from './benchmark.js';
import { deploymentOf } from './load.js';
import { PATIENCE, type Rig } from './rig.js';

/** etcd's limit. */
const PUTS_AT_ONCE = 128;

/** A key and its value, with one character for each byte. */
type Entry = readonly [key: string, value: string];

interface Original {
  readonly uid: string;
  readonly name: string;
  readonly entry: Entry;
}

const numbered = (prefix: string, number: number): string =>
  `${prefix}-${String(number).padStart(5, '0')}`;

export function lastNamespace({ namespaces }: Size): string {
  return numbered('load', namespaces - 1);
}

/** Fills the cluster with ready Nodes and rolled-out Deployments, and stops its kubelets. */
export async function loadLargeCluster(rig: Rig, size: Size): Promise<void> {
  const { cluster } = rig;
  const originals = await settleOriginals(rig, size);
  await cluster.restartApiServer(async () => {
    let batch: Entry[] = [];
    for (const entry of copiesOf(originals, size)) {
      if (batch.push(entry) < PUTS_AT_ONCE) continue;
      await put(cluster, batch);
      batch = [];
    }
    await put(cluster, batch);
  });
  const query = { resourceVersion: 0, fieldSelector: 'metadata.name=none' };
  await waitFor(
    "the API server's cache of pods",
    () => cluster.client.getPath('/api/v1/pods', { query }).catch(() => undefined),
    PATIENCE,
  );
}

type Originals = Record<'node' | 'deployment' | 'set' | 'pod', Original>;

async function settleOriginals(rig: Rig, size: Size): Promise<Originals> {
  const { client } = rig.cluster;
  const name = { namespace: numbered('load', 0), name: numbered('app', 0) };
  for (const number of upTo(size.namespaces))
    await client.create(Namespace, { metadata: { name: numbered('load', number) } });
  const node = await rig.kubelets.addNode(numbered('node', 0));
  const manager = await rig.startManager('upstream', ['--leader-elect=false']);
  await client.create(Deployment, deploymentOf(name, size.replicas));
  await waitFor(
    'the first Deployment',
    async () => (await client.get(Deployment, name))?.status.availableReplicas === size.replicas,
  );
  await rig.untilQuiet();
  await Promise.all([manager.stop(), rig.kubelets.stop()]);
  // What the TTL controller sets above 2,000 Nodes.
  const annotations = { 'node.alpha.kubernetes.io/ttl': '300' };
  await client.patch(Node, node, { metadata: { annotations } });

  const read = async (folder: string, [object]: readonly KubeObject[]): Promise<Original> => {
    if (!object) throw new Error(`there are no ${folder} to copy`);
    const key = `/registry/${folder}/${keyOf(object)}`;
    const { kvs } = (await callEtcd(rig.cluster, 'range', { key: btoa(key) })) as {
      kvs: [{ value: string }];
    };
    return { ...object.metadata, entry: [key, atob(kvs[0].value)] };
  };
  return {
    node: await read('minions', [node]),
    deployment: await read('deployments', await client.list(Deployment)),
    set: await read('replicasets', await client.list(ReplicaSet)),
    pod: await read('pods', await client.list(Pod)),
  };
}

function* copiesOf({ node, deployment, set, pod }: Originals, size: Size): Generator<Entry> {
  for (const number of upTo(size.nodes).slice(1))
    yield copy(node, { [node.name]: numbered('node', number) });
  for (const number of upTo(size.deployments).slice(1)) {
    const family = {
      [numbered('load', 0)]: numbered('load', number % size.namespaces),
      [deployment.name]: numbered('app', number),
      [deployment.uid]: randomUUID(),
      [set.uid]: randomUUID(),
    };
    yield copy(deployment, family);
    yield copy(set, family);
    for (const replica of upTo(size.replicas)) {
      yield copy(pod, {
        [pod.name]: numbered(set.name, replica),
        [node.name]: numbered('node', (number * size.replicas + replica) % size.nodes),
        ...family,
      });
    }
  }
}

function copy({ uid, entry: [key, value] }: Original, changes: Record<string, string>): Entry {
  const replacements = Object.entries({ [uid]: randomUUID(), ...changes });
  const changed = (text: string): string =>
    replacements.reduce((result, [from, to]) => result.replaceAll(from, to), text);
  return [changed(key), changed(value)];
}

function put(cluster: TestCluster, entries: readonly Entry[]): Promise<unknown> {
  return callEtcd(cluster, 'txn', {
    success: entries.map(([key, value]) => ({
      requestPut: { key: btoa(key), value: btoa(value) },
    })),
  });
}

async function callEtcd({ etcdUrl }: TestCluster, verb: string, body: object): Promise<unknown> {
  const reply = await fetch(`${etcdUrl}/v3/kv/${verb}`, {
    method: 'POST',
    body: JSON.stringify(body),
  });
  if (!reply.ok) throw new Error(`etcd answered ${reply.status}: ${await reply.text()}`);
  return reply.json();
}
