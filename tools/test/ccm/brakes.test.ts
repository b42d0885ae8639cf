import { get } from 'node:https';
import { text } from 'node:stream/consumers';
import { Node, Service } from '@outtree/controller-framework/kinds';
import { freePort } from '@outtree/controller-framework/testing';
import { afterEach, beforeAll, expect, it } from 'vitest';
import { HTML_PAGE } from '../../src/aws/index.js';
import { createService } from '../../src/parity/fixtures/load-balancers.js';
import { type Harness, startHarness } from './harness.js';

const EAGER = ['--node-monitor-period=100ms', '--node-not-found-grace-period=0s', '-v=4'];
const ROUTES = ['--cluster-cidr=10.244.0.0/16', '--route-reconciliation-period=200ms'];
const HELD_RECHECK_MS = 60_000;

let h: Harness;
let slot = 0;
beforeAll(async () => {
  h = await startHarness();
  return () => h.cluster.stop();
});
afterEach(async () => {
  h.aws.faults.clear();
  h.aws.faults.allowOnlyDocumentedPolicy();
  h.cloud.configure({});
  await h.cluster.kubectl('delete', 'nodes', '--all');
});

type Ccm = ReturnType<Harness['run']>;
const names = async () => (await h.client.list(Node)).map(({ metadata }) => metadata.name);
const lines = (ccm: Ccm, ...words: string[]) =>
  ccm
    .output()
    .split('\n')
    .filter((line) => words.every((word) => line.includes(word))).length;
const balancers = async () => (await h.aws.inventory()).classicLoadBalancers;

async function addMachines(count: number, state: 'ready' | 'not-ready') {
  const machines = [];
  while (machines.length < count) machines.push(await h.cloud.addMachine(`machine-${++slot}`));
  for (const { nodeName } of machines) h.kubelets.setNodeState(nodeName, state);
  return machines;
}

async function runProbed(...args: string[]) {
  const port = await freePort();
  const ccm = h.run(`--secure-port=${port}`, '--bind-address=127.0.0.1', ...args);
  const readyz = () =>
    new Promise((resolve) => {
      get({ host: '127.0.0.1', port, path: '/readyz', rejectUnauthorized: false }, (response) =>
        resolve(text(response).then((body) => `${response.statusCode} ${body}`)),
      ).on('error', () => resolve('no answer'));
    });
  return { ...ccm, readyz };
}

async function deleteService(name: string) {
  await h.client.delete(Service, (await h.service(name))!);
}

it.each([
  ["another account's", () => h.aws.faults.otherAccount(), 'see nothing of vpc-'],
  ['a page', () => h.aws.faults.answerWith(HTML_PAGE), 'MalformedReply'],
])('deletes no Node and leaks no load balancer while the replies are %s', async (_, start, why) => {
  const { nodeName } = (await addMachines(1, 'not-ready'))[0]!;
  const ccm = await runProbed(...EAGER);
  await createService(h.client, 'default', 'web', ++slot);
  await h.hostname('web');
  await expect.poll(ccm.readyz).toMatch(/^200/);

  const end = start();
  await deleteService('web');
  await expect.poll(() => lines(ccm, 'Reconcile failed', nodeName, why)).toBeGreaterThan(3);
  await expect.poll(() => lines(ccm, 'Reconcile failed', 'default/web', why)).toBeGreaterThan(0);
  ccm.clock.advance(60_000);
  await expect.poll(ccm.readyz).toMatch(/^500[^]*\[-\]cloud/);
  expect(await names()).toEqual([nodeName]);
  expect(await h.service('web')).toBeDefined();

  end();
  ccm.clock.advance(60_000);
  await expect.poll(() => h.service('web')).toBeUndefined();
  expect(await balancers()).toEqual([]);
  await expect.poll(ccm.readyz).toMatch(/^200/);
});

it('keeps the Nodes of another region, and deletes one that its own does not know', async () => {
  for (const [name, zone] of Object.entries({ far: 'eu-west-1a', near: 'us-east-1a' })) {
    await h.kubelets.addNode(name, { providerID: `aws:///${zone}/i-0123456789abcdef0` });
    h.kubelets.setNodeState(name, 'not-ready');
  }
  const ccm = h.run('--controllers=cloud-node-lifecycle', ...EAGER);
  await expect.poll(() => lines(ccm, 'Changed', 'near', 'InstanceNotFound')).toBe(1);
  await expect.poll(() => lines(ccm, 'Reconciled', 'far')).toBeGreaterThan(10);
  expect(await names()).toEqual(['far']);
});

it('holds the deletion of many Nodes that are not found, until one command releases it', async () => {
  const lost = await addMachines(3, 'not-ready');
  const [terminated] = await addMachines(1, 'not-ready');
  await expect.poll(() => h.cluster.kubectl('get', 'nodes')).toMatch(/(NotReady[^]*){4}/);
  for (const { id } of lost) h.aws.faults.hide(id);
  const flags = ['--controllers=cloud-node-lifecycle', ...EAGER];
  expect((await h.command('plan', ...flags)).output.match(/ChangeHeld/g)).toHaveLength(3);

  const ccm = h.run(...flags);
  await expect.poll(() => lines(ccm, 'Holding a change')).toBe(3);
  await h.aws.ec2.terminateInstances({ InstanceIds: [terminated!.id] });
  await expect.poll(names).toEqual(lost.map(({ nodeName }) => nodeName).sort());

  await expect.poll(() => h.events(lost[0]!.nodeName)).toContain('more than 2 Nodes');
  const [, command] = /run: kubectl (.*)/.exec(await h.events(lost[0]!.nodeName))!;
  await expect.poll(() => h.cluster.kubectl('get', 'leases', '-A')).toContain('cloud-controller');
  await h.cluster.kubectl(...command!.split(' '));
  await expect.poll(names).toEqual([]);
});

it('holds the deletion of one Node while ready ones are not found either, and no longer', async () => {
  const [lost] = await addMachines(1, 'not-ready');
  const shows = (await addMachines(2, 'ready')).map(({ id }) => h.aws.faults.hide(id));
  h.aws.faults.hide(lost!.id);
  const ccm = h.run('--controllers=cloud-node-lifecycle', ...EAGER);
  await expect.poll(() => h.events(lost!.nodeName)).toContain('ChangeHeld');
  expect(await names()).toHaveLength(3);
  for (const show of shows) show();
  ccm.clock.advance(HELD_RECHECK_MS);
  await expect.poll(names).not.toContain(lost!.nodeName);
});

it('holds nothing of a scale-down, a roll, or the Spot termination of every Node', async () => {
  const ccm = h.run(...EAGER, ...ROUTES);
  const routes = async () =>
    (await h.aws.inventory()).routes.filter(({ destination }) =>
      destination?.startsWith('10.244.'),
    );
  const launch = async (count: number) => {
    const machines = await addMachines(count, 'ready');
    for (const [index, { nodeName: name }] of machines.entries()) {
      const spec = { podCIDR: `10.244.${slot - index}.0/24` };
      await h.client.patch(Node, (await h.client.get(Node, { name }))!, { spec });
    }
    return machines;
  };
  const end = async (machines: Awaited<ReturnType<typeof launch>>, left: number) => {
    await expect.poll(routes).toHaveLength(left + machines.length);
    await h.aws.ec2.terminateInstances({ InstanceIds: machines.map(({ id }) => id) });
    for (const { nodeName } of machines) h.kubelets.setNodeState(nodeName, 'not-ready');
    await expect.poll(names).toHaveLength(left);
    await expect.poll(routes).toHaveLength(left);
  };
  const old = await launch(8);
  await end(old.slice(4), 4);
  const fresh = await launch(4);
  await end(old.slice(0, 4), 4);
  await end(fresh, 0);
  await expect.poll(() => lines(ccm, 'Changed', 'InstanceTerminated')).toBe(12);
  expect(lines(ccm, 'Holding')).toBe(0);
  expect(lines(ccm, 'Changed', 'Reconcile')).toBe(0);
});

it('holds nothing of a Fargate scale-down, and does not count it against a missing instance', async () => {
  h.usePolicy('outtree');
  const [lost] = await addMachines(1, 'not-ready');
  h.aws.faults.clear();
  h.aws.faults.allowOnlyDocumentedPolicy('DescribeNetworkInterfaces');
  h.aws.faults.hide(lost!.id);
  const { privateIp: running } = await h.cloud.network.launchInstance();
  const ips = [running, ...[1, 2, 3, 4, 5, 6].map((host) => `10.0.200.${host}`)];
  const tasks = ips.map((ip) => `fargate-${ip}`);
  for (const name of tasks)
    await h.kubelets.addNode(name, { providerID: `aws:///us-east-1a/task/${name}` });
  // The last three have ended too, but are not marked yet.
  for (const name of tasks.slice(0, 4)) h.kubelets.setNodeState(name, 'not-ready');
  const ccm = h.run('--controllers=cloud-node-lifecycle', ...EAGER);
  await expect.poll(names).toEqual([tasks[0], ...tasks.slice(4)]);
  await expect.poll(() => lines(ccm, 'Changed', 'fargate-', 'InstanceTerminated')).toBe(3);
  expect(lines(ccm, 'Holding')).toBe(0);
});

it('holds even terminated Nodes past a limit that the operator has set', async () => {
  const machines = await addMachines(2, 'not-ready');
  await h.aws.ec2.terminateInstances({ InstanceIds: machines.map(({ id }) => id) });
  const ccm = h.run(...EAGER, '--removal-limits=InstanceTerminated=1/1h');
  await expect.poll(() => lines(ccm, 'Holding a change')).toBe(1);
  await expect.poll(names).toHaveLength(1);
  expect(lines(ccm, 'Reconcile failed')).toBe(0);
  ccm.clock.advance(3_600_000);
  await expect.poll(names).toEqual([]);
});

it("shows a held route in a plan, and in an event on the manager's Lease", async () => {
  const { id: InstanceId } = await h.cloud.network.launchInstance();
  const route = { RouteTableId: h.cloud.network.routeTableId, InstanceId };
  await h.aws.ec2.createRoute({ ...route, DestinationCidrBlock: '10.244.250.0/24' });
  await h.aws.ec2.terminateInstances({ InstanceIds: [InstanceId] });
  const flags = ['--controllers=route', ...ROUTES, '--removal-limits=RouteBlackholed=0/1h'];
  expect((await h.command('plan', ...flags)).output).toMatch(/ChangeHeld.*10\.244\.250\.0/);

  const ccm = h.run(...flags, '-v=2');
  const events = () => h.events('cloud-controller-manager');
  await expect.poll(events).toMatch(/Warning ChangeHeld: .*10\.244\.250\.0/);
  await expect.poll(() => h.cluster.kubectl('get', 'leases', '-A')).toContain('cloud-controller');
  await h.cluster.kubectl(.../run: kubectl (.*)/.exec(await events())![1]!.split(' '));
  await expect.poll(() => lines(ccm, 'Changed', 'RouteBlackholed')).toBe(1);
});

it('with a mistyped cluster ID, is not ready, says why and changes nothing, until the tags agree', async () => {
  const [machine] = await addMachines(1, 'ready');
  const before = h.run();
  for (const name of ['kept', 'leaving']) await createService(h.client, 'default', name, ++slot);
  for (const name of ['kept', 'leaving']) await h.hostname(name);
  await before.stop();
  await deleteService('leaving');
  await createService(h.client, 'default', 'new', ++slot);
  const node = (await h.client.get(Node, { name: machine!.nodeName }))!;
  await h.client.patch(Node, node, { spec: { podCIDR: '10.244.200.0/24' } });

  h.cloud.configure({ KubernetesClusterID: 'dmeo', RouteTableID: h.cloud.network.routeTableId });
  h.aws.clearCalls();
  const ccm = await runProbed(...ROUTES);
  for (const key of ['default/kept', 'default/leaving', 'default/new', 'routes'])
    await expect.poll(() => lines(ccm, 'Reconcile failed', key, 'tagged for demo')).toBeTruthy();
  expect(await ccm.readyz()).toMatch(/^500[^]*\[-\]cloud/);
  expect((await h.command('plan')).code).toBe(1);
  expect((await h.command('doctor')).output).toContain('correct KubernetesClusterID');
  expect(h.aws.mutations()).toEqual([]);

  const Tags = [{ Key: 'kubernetes.io/cluster/dmeo', Value: 'owned' }];
  await h.aws.ec2.createTags({ Resources: [machine!.id], Tags });
  ccm.clock.advance(5000);
  await expect.poll(ccm.readyz).toMatch(/^200/);
  await expect.poll(() => h.aws.mutations().map(({ action }) => action)).toContain('CreateRoute');
  await ccm.stop();

  h.cloud.configure({});
  h.run();
  for (const name of ['kept', 'new']) await deleteService(name);
  await expect.poll(balancers).toEqual([]);
});

it('stays up while its credentials are refused, also as a standby, and then works with no Nodes', async () => {
  const mend = h.aws.faults.fail(() => true, { code: 'AuthFailure', status: 401 });
  await createService(h.client, 'default', 'early', ++slot);
  const leader = await runProbed('--leader-elect');
  await expect.poll(() => h.events('early')).toContain('AuthFailure');
  const standby = await runProbed('--leader-elect');
  await expect.poll(() => lines(standby, 'Changing no load balancer', 'AuthFailure')).toBe(1);
  for (const { readyz } of [leader, standby]) expect(await readyz()).toMatch(/^500[^]*\[-\]cloud/);

  mend();
  await h.hostname('early');
  for (const { readyz } of [leader, standby]) await expect.poll(readyz).toMatch(/^200/);
});
