import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Labels, Taints } from '@outtree/cloud-provider-api';
import { Node, Service } from '@outtree/controller-framework/kinds';
import { Kubelets, runControllers, startCluster } from '@outtree/controller-framework/testing';
import { afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { type AwsRequest, type Inventory, REGION } from '../../src/aws/index.js';
import {
  createService,
  PREFIX,
  prefixed,
  type Sample,
} from '../../src/parity/fixtures/load-balancers.js';
import { type Harness, startHarness, NO_CHANGES } from './harness.js';

const DRIFT_PERIOD_MS = 5 * 60_000;

let h: Harness;
let emptyAccount: Inventory;
let slot = 0;
beforeAll(async () => {
  h = await startHarness();
  for (const name of ['one', 'two']) await h.cloud.addMachine(name);
  emptyAccount = await h.aws.inventory();
  return () => h.cluster.stop();
});

// Every test also shows that deleting its Services leaves the account as it began.
afterEach(async () => {
  await h.cluster.kubectl(
    'delete',
    'services',
    '--field-selector=metadata.name!=kubernetes',
    '--timeout=60s',
  );
  await expect.poll(() => h.aws.inventory()).toEqual(emptyAccount);
});

const create = (name: string, sample?: Sample) =>
  createService(h.client, 'default', name, ++slot, sample);
const patch = async (name: string, change: object) =>
  h.client.patch(Service, (await h.service(name))!, change);
const annotate = (name: string, annotations: Record<string, string | null>) =>
  patch(name, { metadata: { annotations: prefixed(annotations) } });
const condition = async (name: string) => (await h.service(name))?.status.conditions?.[0];
const classic = async () => (await h.aws.inventory()).classicLoadBalancers[0]!;
const patchNode = async (change: object) =>
  h.client.patch(
    Node,
    (await h.client.get(Node, { name: h.cloud.machines[0]!.nodeName }))!,
    change,
  );

it('leaves a status that another controller has overwritten until the next check for drift', async () => {
  const ccm = h.run('--load-balancer-drift-period=1000h');
  await create('contested');
  const hostname = await h.hostname('contested');
  const status = { loadBalancer: { ingress: [{ hostname: 'rival.example' }] } };
  await h.client.patch(
    Service,
    (await h.service('contested'))!,
    { status },
    { subresource: 'status' },
  );
  await sleep(2000);
  expect(await h.hostname('contested')).toBe('rival.example');
  ccm.clock.advance(1000 * 3_600_000);
  await expect.poll(() => h.hostname('contested')).toBe(hostname);
});

it('repairs drift within one period, with an event, and otherwise changes nothing', async () => {
  const ccm = h.run('--use-service-account-credentials');
  await create('drifting');
  await h.hostname('drifting');
  const healthy = await h.aws.inventory();
  const { name: LoadBalancerName } = await classic();
  const sabotage = [
    () => h.aws.elb.deleteLoadBalancerListeners({ LoadBalancerName, LoadBalancerPorts: [80] }),
    () => h.aws.elb.deleteLoadBalancer({ LoadBalancerName }),
    async () => {
      const GroupId = h.cloud.network.nodeSecurityGroupId;
      const { SecurityGroups } = await h.aws.ec2.describeSecurityGroups({
        Filters: [{ Name: 'group-name', Values: [`k8s-elb-${LoadBalancerName}`] }],
      });
      await h.aws.ec2.revokeSecurityGroupIngress({
        GroupId,
        IpPermissions: [
          { IpProtocol: '-1', UserIdGroupPairs: [{ GroupId: SecurityGroups![0]!.GroupId }] },
        ],
      });
    },
  ];
  for (const damage of sabotage) {
    await sleep(300);
    await damage();
    ccm.clock.advance(DRIFT_PERIOD_MS);
    await expect.poll(() => h.aws.inventory()).toEqual(healthy);
  }
  await expect.poll(() => h.events('drifting')).toContain('Warning LoadBalancerDriftRepaired');

  await sleep(300);
  h.aws.clearCalls();
  ccm.clock.advance(DRIFT_PERIOD_MS);
  await expect
    .poll(() => h.aws.calls.map(({ action }) => action))
    .toContain('DescribeLoadBalancers');
  await sleep(1000);
  expect(h.aws.mutations()).toEqual([]);
});

it("follows the Nodes' labels, the exclusion label and the autoscaler's taint", async () => {
  h.run();
  await create('picky', { annotations: { 'target-node-labels': 'pool=edge' } });
  await h.hostname('picky');
  const steps: [object, string[]][] = [
    [{ metadata: { labels: { pool: 'edge' } } }, ['one']],
    [{ spec: { taints: [{ key: Taints.toBeDeletedByAutoscaler, effect: 'NoSchedule' }] } }, []],
    [{ spec: { taints: null } }, ['one']],
    [{ metadata: { labels: { [Labels.excludeFromLoadBalancers]: '' } } }, []],
    [{ metadata: { labels: { [Labels.excludeFromLoadBalancers]: 'false' } } }, ['one']],
  ];
  for (const [change, backends] of steps) {
    await patchNode(change);
    await expect.poll(async () => (await classic()).instances).toEqual(backends);
  }
});

it('says in a condition that a Service marked internal is still public, until that is undone', async () => {
  h.run();
  await create('public');
  await h.hostname('public');
  await annotate('public', { internal: 'true' });
  await expect
    .poll(() => condition('public'))
    .toMatchObject({
      type: 'LoadBalancerApplied',
      status: 'False',
      message: expect.stringMatching(/public|internet/) as string,
    });
  await expect.poll(() => h.events('public')).toMatch(/^Warning/m);
  await annotate('public', { internal: null });
  await expect.poll(() => condition('public')).toBeUndefined();
});

it('names a bad annotation and its allowed values, applies the rest, follows the Nodes, and serves the other Services', async () => {
  h.run('--concurrent-service-syncs=1');
  await create('typo');
  await h.hostname('typo');
  await patch('typo', {
    metadata: { annotations: prefixed({ 'proxy-protocol': 'yes', 'nlb-target-type': 'ip' }) },
    spec: { ports: [{ port: 81 }] },
  });
  await expect
    .poll(() => h.events('typo'))
    .toMatch(new RegExp(`Warning SyncLoadBalancerFailed: .*${PREFIX}proxy-protocol.*\\*`));
  expect(await condition('typo')).toMatchObject({
    reason: 'InvalidRequest',
    message: expect.stringMatching(/proxy-protocol.*nlb-target-type/) as string,
  });
  expect((await classic()).listeners).toMatchObject([{ port: 81 }]);
  for (const [value, backends] of [
    ['true', ['two']],
    [null, ['one', 'two']],
  ] as const) {
    await patchNode({ metadata: { labels: { [Labels.excludeFromLoadBalancers]: value } } });
    await expect.poll(async () => (await classic()).instances).toEqual(backends);
  }
  await create('fine');
  await h.hostname('fine');
});

it('removes an NLB before the finalizer when one patch drops both the type and the annotation', async () => {
  h.run();
  await create('demoted', { annotations: { type: 'nlb' } });
  await h.hostname('demoted');
  await patch('demoted', {
    metadata: { annotations: null },
    spec: { type: 'ClusterIP', ports: [{ port: 80 }] },
  });
  await expect.poll(async () => (await h.service('demoted'))?.metadata.finalizers).toBeUndefined();
  expect(await h.aws.inventory()).toEqual(emptyAccount);
});

it('cleans up after a create that AWS refused half way', async () => {
  onTestFinished(h.aws.faults.fail('CreateLoadBalancer', { code: 'TooManyLoadBalancers' }));
  h.run();
  await create('refused');
  await expect.poll(() => h.events('refused')).toContain('TooManyLoadBalancers');
  expect(await h.aws.inventory()).not.toEqual(emptyAccount);
});

it('takes the address out of the status when a replacement leaves no load balancer', async () => {
  h.run();
  await create('replaced');
  await h.hostname('replaced');
  const { name } = await classic();
  const isSuccessor = ({ action, params }: AwsRequest) =>
    action === 'CreateLoadBalancer' && params.LoadBalancerName === name;
  const allow = h.aws.faults.fail(isSuccessor, { code: 'TooManyLoadBalancers' });
  onTestFinished(allow);
  await annotate('replaced', { internal: 'true', 'allow-replacement': 'true' });
  await expect.poll(async () => (await h.service('replaced'))?.status.loadBalancer).toEqual({});
  allow();
  await annotate('replaced', { internal: 'yes' });
  expect(await h.hostname('replaced')).toContain(name);
});

it('looks again until an edit that undoes another is applied, though reads lag', async () => {
  const ccm = h.run();
  await create('undone');
  await h.hostname('undone');
  const idleTimeout = async () => (await classic()).attributes.ConnectionSettings?.IdleTimeout;
  const catchUp = h.aws.faults.lagReads(60_000);
  onTestFinished(catchUp);
  await annotate('undone', { 'connection-idle-timeout': '90' });
  await expect.poll(idleTimeout).toBe(90);
  const reads = () =>
    h.aws.calls.filter(
      ({ action, status }) => action === 'DescribeLoadBalancerAttributes' && status,
    ).length;
  const before = reads();
  await annotate('undone', { 'connection-idle-timeout': null });
  await expect.poll(reads).toBeGreaterThan(before);
  catchUp();
  ccm.clock.advance(5000);
  await expect.poll(idleTimeout).toBe(60);
});

it("lets another controller's Service go while AWS cannot be asked", async () => {
  const ccm = h.run();
  await create('theirs', { annotations: { type: 'external' } });
  await expect.poll(async () => (await h.service('theirs'))?.metadata.finalizers).toHaveLength(1);
  onTestFinished(h.aws.faults.fail('DescribeLoadBalancers', { code: 'Broken' }));
  await h.cluster.kubectl('delete', 'service', 'theirs', '--wait=false');
  await expect
    .poll(() => {
      ccm.clock.advance(1000);
      return h.service('theirs');
    })
    .toBeUndefined();
});

it("leaves another controller's Services alone", async () => {
  h.run();
  await create('classed', { spec: { loadBalancerClass: 'example.com/other' } });
  await create('external', { annotations: { type: 'external' } });
  await expect.poll(async () => (await h.service('external'))?.metadata.finalizers).toHaveLength(1);
  expect((await h.service('classed'))?.metadata.finalizers).toBeUndefined();
  expect(await h.aws.inventory()).toEqual(emptyAccount);
});

describe('the commands', () => {
  const plan = (...args: string[]) => h.command('plan', '--controllers=service', ...args);

  it('plan what ccm then does, and change nothing themselves', async () => {
    await create('planned');
    h.aws.clearCalls();
    const first = await plan();
    expect(first.code).toBe(2);
    expect(first.output).toMatch(/\+ create .*load balancer a[\da-f]{31}/);
    expect(JSON.parse((await plan('--output=json')).output)).toMatchObject({ errors: [] });
    expect(h.aws.mutations()).toEqual([]);
    expect((await h.service('planned'))?.metadata.finalizers).toBeUndefined();

    h.run();
    await h.hostname('planned');
    expect(await plan()).toEqual({ code: 0, output: NO_CHANGES });
  });

  it('preview a manifest that is not applied', async () => {
    h.run();
    await create('edited');
    await h.hostname('edited');
    const file = join(h.cluster.folder, 'service.yaml');
    const preview = (name: string, port: number, annotations = '{}') => {
      writeFileSync(
        file,
        `---\r\n---\r\napiVersion: v1\r\nkind: Service\r\nmetadata: {name: ${name}, annotations: ${annotations}}\r\nspec: {type: LoadBalancer, ports: [{port: ${port}}]}\r\n`,
      );
      return plan('-f', file);
    };
    h.aws.clearCalls();
    expect(await preview('edited', 80)).toEqual({ code: 0, output: 'No changes.\n' });
    expect(await preview('edited', 8443)).toMatchObject({
      code: 2,
      output: expect.stringContaining('8443') as string,
    });
    expect(await preview('new', 80, `{${PREFIX}type: nlb}`)).toMatchObject({
      code: 2,
      output: expect.stringContaining('target group') as string,
    });
    expect(await preview('new', 80, `{${PREFIX}internal: true}`)).toMatchObject({
      code: 1,
      output: expect.stringMatching(/service.yaml:3: .*must be quoted.*\n$/) as string,
    });
    expect(h.aws.mutations()).toEqual([]);
  });

  it('list orphans, and delete them only when told to', async () => {
    const ccm = h.run();
    for (const name of ['kept', 'lost']) await create(name).then(() => h.hostname(name));
    await ccm.stop();
    await patch('lost', { metadata: { finalizers: null } });
    await h.cluster.kubectl('delete', 'service', 'lost');
    h.aws.faults.clear();
    onTestFinished(() => void h.aws.faults.allowOnlyDocumentedPolicy());

    const listed = await h.command('orphans');
    expect(listed).toMatchObject({
      code: 2,
      output: expect.stringContaining('(Service default/lost)') as string,
    });
    expect(listed.output).not.toContain('default/kept');
    expect((await h.aws.inventory()).classicLoadBalancers).toHaveLength(2);
    expect((await h.command('orphans', '--delete')).code).toBe(0);
    expect(await h.command('orphans')).toEqual({ code: 0, output: 'No orphans.\n' });
    expect((await h.aws.inventory()).classicLoadBalancers).toHaveLength(1);
    h.run();
  });

  it("take nothing for an orphan on the word of another cluster's kubeconfig", async () => {
    h.run();
    await create('serving').then(() => h.hostname('serving'));
    const other = await startCluster();
    onTestFinished(() => other.stop());
    const { providerID } = await h.cloud.network.launchInstance({ name: 'foreign', tags: {} });
    await new Kubelets(other, { heartbeatMs: 0 }).addNode('foreign', { providerID });

    const flags = ['--cloud-provider=aws', `--cloud-config=${h.cloud.configFile}`];
    const command = runControllers(other, h.program, { args: ['orphans', '--delete', ...flags] });
    expect(await command.exited).toBe(1);
    expect(command.output()).toContain("none of the kubeconfig's Nodes");
    expect((await h.aws.inventory()).classicLoadBalancers).toHaveLength(1);
  });

  it('find the cluster from its Nodes when there is no metadata and the cloud config is empty', async () => {
    const empty = join(h.cluster.folder, 'empty.conf');
    writeFileSync(empty, '[global]\n');
    async function offInstance(command: string[], region: string) {
      for (const [name, value] of [
        ['AWS_ENDPOINT_URL', h.aws.url],
        ['AWS_REGION', region],
        ['AWS_DEFAULT_REGION', ''],
      ] as const) {
        const before = process.env[name];
        vi.stubEnv(name, value);
        onTestFinished(() => void vi.stubEnv(name, before));
      }
      const args = [...command, '--cloud-provider=aws', `--cloud-config=${empty}`];
      const running = runControllers(h.cluster, h.program, { args });
      return `${await running.exited}: ${running.output()}`;
    }
    h.usePolicy('outtree');
    h.aws.faults.clear();
    onTestFinished(() => void h.aws.faults.allowOnlyDocumentedPolicy());
    const { clusterId, vpcId } = h.cloud.network;
    const found = await offInstance(['doctor'], REGION);
    expect(found).toContain(`0: ok        config: cluster ${clusterId} in ${vpcId}, ${REGION}`);
    expect(found).toContain("the Nodes' instances stand in");
    const allKeys = 'set Region, VPC and KubernetesClusterID in';
    expect(await offInstance(['doctor'], '')).toMatch(new RegExp(`^2: .*${allKeys}.*AWS_REGION`));
    // What changes the account never guesses which cluster it is for.
    for (const command of [[], ['orphans']])
      expect(await offInstance(command, REGION)).toMatch(new RegExp(`^1: [^]*${allKeys}`));
  });

  it('say why a Node is not a backend, each finding with its remedy', async () => {
    h.usePolicy('outtree');
    expect((await h.command('doctor')).output).toMatch(
      /DescribeAddresses is denied[^]*DescribeTags is denied[^]*\n2 to look into/,
    );
    h.aws.faults.clear();
    expect((await h.command('doctor')).code).toBe(0);
    await patchNode({ metadata: { labels: { [Labels.excludeFromLoadBalancers]: 'true' } } });
    const { nodeName } = await h.cloud.addMachine('untagged', { tags: {} });
    const { code, output } = await h.command('doctor');
    expect(code).toBe(2);
    expect(output).toMatch(
      new RegExp(`has the label ${Labels.excludeFromLoadBalancers}\\n +remedy: `),
    );
    expect(output).toMatch(new RegExp(`${nodeName}.*\\n +remedy: `));
  });
});
