import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { text } from 'node:stream/consumers';
import { Taints } from '@outtree/cloud-provider-api';
import { isDeleting } from '@outtree/controller-framework';
import { Lease, Node, Pod, Service } from '@outtree/controller-framework/kinds';
import {
  freePort,
  Kubelets,
  type RunningProcess,
  startCluster,
  startProcess,
  type TestCluster,
  waitFor,
} from '@outtree/controller-framework/testing';
import { beforeAll, expect, test } from 'vitest';
import { startCloud, type TestCloud } from '../../src/cloud.js';
import { kcmCommand } from '../../src/managers.js';
import { containerOf } from './container.js';
import { ALERTS, CHART, DASHBOARD_QUERIES, helm } from './tools.js';

const CONTROL_PLANE = 'node-role.kubernetes.io/control-plane';
const ACCOUNT = 'system:serviceaccount:kube-system:outtree-ccm';
const namespace = 'kube-system';

let cluster: TestCluster;
let kubelets: Kubelets;
let cloud: TestCloud;
let kcmPort: number;
/** By the name of the pod whose container it stands for. */
const containers = new Map<string, { process: RunningProcess; port: number }>();

beforeAll(async () => {
  cluster = await startCluster({
    audit: true,
    serviceAccountAdmission: true,
    users: { prometheus: ['system:monitoring'] },
  });
  kubelets = new Kubelets(cluster, { schedule: false });
  cloud = await startCloud(cluster, kubelets);
  cloud.aws.settings.policy = 'outtree';
  await cluster.startScheduler();
  kcmPort = await freePort();
  const { program, args } = await kcmCommand('ours', cluster, [
    '--controllers=deployment,replicaset,disruption,nodeipam',
    '--allocate-node-cidrs',
    '--cluster-cidr=10.244.0.0/16',
    ...serving(cluster.kubeconfig, kcmPort),
  ]);
  const kcm = startProcess(program, args);
  cluster.onStop(() => kcm.stop());
  return () => cluster.stop();
});

function serving(kubeconfig: string, port: number) {
  return [
    `--authentication-kubeconfig=${kubeconfig}`,
    `--authorization-kubeconfig=${kubeconfig}`,
    '--bind-address=127.0.0.1',
    `--secure-port=${port}`,
  ];
}

/** As a new cluster's kubelet registers it. The API server adds the taint `not-ready`. */
function addControlPlane(name: string, ...more: string[]) {
  const keys = [Taints.uninitialized, CONTROL_PLANE, ...more];
  const taints = keys.map((key) => ({ key, effect: 'NoSchedule' }));
  return cloud.addMachine(name, {
    uninitialised: true,
    node: { labels: { [CONTROL_PLANE]: '' }, taints },
  });
}

const pods = async () =>
  (await cluster.client.list(Pod, { namespace })).filter((pod) => !isDeleting(pod));
const placed = async () => (await pods()).flatMap(({ spec }) => spec.nodeName ?? []).sort();

/** Runs the pod's container as a process, on a port of its own. */
async function startContainer(pod: Pod) {
  const { metadata, spec } = pod;
  const { args, kubeconfig } = await containerOf(cluster, pod);
  const port = await freePort();
  const running = startProcess(process.execPath, [...args, ...serving(kubeconfig, port)], {
    env: cloud.aws.env,
  });
  cluster.onStop(() => running.stop());
  containers.set(metadata.name, { process: running, port });
  const { startupProbe, livenessProbe, readinessProbe } = spec.containers[0]!;
  for (const probe of [startupProbe, livenessProbe, readinessProbe]) {
    const path = probe!.httpGet!.path!;
    await running.waitFor(path, async () => (await request(port, path))?.status === 200);
  }
}

async function request(port: number, path: string, user?: string) {
  const headers = user ? { authorization: `Bearer ${cluster.tokenOf(user)}` } : {};
  const sent = get({
    host: '127.0.0.1',
    port,
    path,
    headers,
    rejectUnauthorized: false,
    agent: false,
  });
  const [response] = (await once(sent, 'response').catch(() => [])) as IncomingMessage[];
  return response && { status: response.statusCode, body: await text(response) };
}

const metricsAt = async (port: number) => (await request(port, '/metrics', 'prometheus'))!.body;

const leader = () =>
  waitFor('a leader', async () => {
    for (const [name, { port }] of containers)
      if (/^leader_election_master_status.* 1$/m.test(await metricsAt(port))) return { name, port };
    return undefined;
  });

async function expose(name: string) {
  await cluster.kubectl('create', 'service', 'loadbalancer', name, '--tcp=80');
  await waitFor(`the load balancer of ${name}`, async () => {
    const service = await cluster.client.get(Service, { namespace: 'default', name });
    return service?.status.loadBalancer?.ingress;
  });
}

test('helm installs a ccm that starts a new cluster', async () => {
  const machines = [await addControlPlane('first'), await addControlPlane('second')];
  await helm(
    'install',
    'ccm',
    CHART,
    `--kubeconfig=${cluster.kubeconfig}`,
    `--set-file=cloudConfig=${cloud.configFile}`,
    '--set=args={--cluster-cidr=10.244.0.0/16},volumeLabels=true,ebsCsiController.podDisruptionBudget=true',
  );
  await expect.poll(placed).toEqual(machines.map(({ nodeName }) => nodeName).sort());
  for (const pod of await pods()) await startContainer(pod);

  for (const { nodeName: name, providerID } of machines) {
    const node = await waitFor(`a route to ${name}`, async () => {
      const current = await cluster.client.get(Node, { name });
      const network = current?.status.conditions?.find(({ type }) => type === 'NetworkUnavailable');
      return network?.status === 'False' && current;
    });
    expect(node.spec.providerID).toBe(providerID);
    expect(node.spec.taints?.map(({ key }) => key)).not.toContain(Taints.uninitialized);
  }
  await expose('before');
});

test('every metric and label in the alerts and the dashboard is served', async () => {
  cloud.aws.faults.fail('CreateLoadBalancer', { code: 'Throttling', nth: 1 });
  await expose('throttled');
  const { port } = await leader();
  expect((await request(port, '/metrics'))?.status).toBe(403);
  const served = { ccm: await metricsAt(port), kcm: await metricsAt(kcmPort) };

  for (const query of [...ALERTS.map(({ expr }) => expr), ...DASHBOARD_QUERIES]) {
    const grouped = [...query.matchAll(/by \((.*?)\)/g)].flatMap(([, list]) => list!.split(', '));
    const selectors = [...query.matchAll(/(\w+)\{(.*?)\}/g)];
    expect(selectors, query).not.toHaveLength(0);
    // Prometheus itself adds `up` and `job`, and the test of the shadows checks theirs.
    const ours = selectors.filter(([, name = '']) => !/^(up$|shadow_)/.test(name));
    for (const [, name = '', matchers = ''] of ours) {
      const labels = [...grouped, ...(matchers.match(/\w+(?==)/g) ?? [])];
      const onlyCcm = /^(cloudprovider|service_controller)_/.test(name);
      for (const metrics of onlyCcm ? [served.ccm] : [served.ccm, served.kcm]) {
        // It has no sample while nothing is held. The tests of the brakes check its labels.
        if (name === 'controller_held_changes') {
          expect(metrics).toContain(`# TYPE ${name} gauge`);
          continue;
        }
        const sample = new RegExp(`^${name}[{ ].*`, 'm').exec(metrics)?.[0];
        expect(sample, name).toBeDefined();
        for (const label of labels.filter((each) => each !== 'job'))
          expect(sample).toMatch(new RegExp(`[{,]${label}=`));
      }
    }
  }
});

test("draining the leader's Node moves ccm, and never both replicas at once", async () => {
  const { client } = cluster;
  const { name } = await leader();
  const all = await pods();
  const [drained = '', other = ''] = [true, false].map(
    (leads) => all.find(({ metadata }) => (metadata.name === name) === leads)!.spec.nodeName,
  );
  const doomed = await addControlPlane('doomed', 'ToBeDeletedByClusterAutoscaler');
  const holder = async () =>
    (await client.get(Lease, { namespace, name: 'cloud-controller-manager' }))?.spec.holderIdentity;
  const oldHolder = await holder();
  const balancers = async () =>
    (await cloud.aws.inventory()).classicLoadBalancers.map((each) => each.name);
  const before = await balancers();
  cloud.aws.clearCalls();

  // A kubelet keeps the pod, and so its token, until the container has stopped.
  kubelets.setPods(({ metadata }) => (containers.has(metadata.name) ? 'ignored' : undefined));
  const drain = cluster.kubectl('drain', drained);
  await waitFor('the eviction', async () =>
    isDeleting((await client.get(Pod, { namespace, name }))!),
  );
  expect(await containers.get(name)!.process.stop('SIGTERM')).toBe(0);
  containers.delete(name);
  kubelets.setPods(() => 'ready');
  await drain;
  await expect.poll(async () => [oldHolder, '', undefined].includes(await holder())).toBe(false);
  await expose('after');
  expect(await balancers()).toEqual(expect.arrayContaining(before));
  expect(cloud.aws.mutations().map(({ action }) => action)).not.toContain('DeleteLoadBalancer');

  // The new pod may use neither the drained Node, the doomed one, nor its twin's.
  await waitFor('the new pod to be unschedulable', async () =>
    (await pods()).some(({ status }) =>
      status.conditions?.some(({ reason }) => reason === 'Unschedulable'),
    ),
  );
  expect(await placed()).toEqual([other]);
  await expect(cluster.kubectl('drain', other, '--timeout=3s')).rejects.toThrow(
    'disruption budget',
  );
  const { nodeName } = await addControlPlane('third');
  await expect.poll(placed).toEqual([other, nodeName].sort());

  await cloud.aws.ec2.terminateInstances({ InstanceIds: [doomed.id] });
  kubelets.setNodeState(doomed.nodeName, 'not-ready');
  await expect.poll(() => client.get(Node, { name: doomed.nodeName })).toBeUndefined();
});

test("the chart's RBAC and the IAM policy refused nothing, up to the last deletion", async () => {
  await cluster.kubectl('delete', 'service', 'before', 'throttled', 'after');
  expect((await cloud.aws.inventory()).classicLoadBalancers).toEqual([]);
  expect(cloud.aws.calls.filter(({ status }) => status === 403)).toEqual([]);
  const requests = (await cluster.auditLog()).filter(({ user }) => user === ACCOUNT);
  expect(requests.length).toBeGreaterThan(0);
  expect(requests.filter(({ code }) => code === 403)).toEqual([]);
});
