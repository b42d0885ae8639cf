import { readFileSync } from 'node:fs';
import { Labels } from '@outtree/cloud-provider-api';
import { EndpointSlice, Service } from '@outtree/controller-framework/kinds';
import { runControllers, waitFor } from '@outtree/controller-framework/testing';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import type { PolicyName } from '../../src/aws/index.js';
import type { Machine } from '../../src/cloud.js';
import { createService, prefixed, type Sample } from '../../src/parity/fixtures/load-balancers.js';
import { type Harness, startHarness } from './harness.js';

const ROUTES = '--cluster-cidr=10.244.0.0/16';

let h: Harness;
let first: Machine;
let second: Machine;
let slot = 0;
let askersPolicy: PolicyName = 'shadow';

beforeAll(async () => {
  h = await startHarness();
  h.aws.faults.clear();
  first = await h.cloud.addMachine('first');
  second = await h.cloud.addMachine('second');
  return () => h.cluster.stop();
});

const create = (name: string, sample?: Sample) =>
  createService(h.client, 'default', name, ++slot, sample);
const patch = (object: string, change: object) =>
  h.cluster.kubectl('patch', object, '--type=merge', `--patch=${JSON.stringify(change)}`);
const condition = (name: string, type: string) =>
  waitFor(type, async () =>
    (await h.service(name))?.status.conditions?.some((each) => each.type === type),
  );

/** Runs the manager until `work` is done. */
async function managed(
  work: (ccm: ReturnType<Harness['run']>) => Promise<unknown>,
  ...flags: string[]
) {
  const ccm = h.run(...(flags.length > 0 ? flags : ['--controllers=service']));
  await work(ccm);
  await ccm.stop();
}

const serve = (name: string, sample?: Sample) =>
  managed(async () => {
    await create(name, sample);
    await h.hostname(name);
  });

/** As an operator asks: with their own kubeconfig, and here the policy that can only read. */
async function explain(...args: string[]) {
  const { settings } = h.aws;
  const { policy } = settings;
  settings.policy = askersPolicy;
  h.aws.clearCalls();
  const flags = ['--cloud-provider=aws', `--cloud-config=${h.cloud.configFile}`];
  const running = runControllers(h.cluster, h.program, { args: ['explain', ...args, ...flags] });
  const code = await running.exited;
  settings.policy = policy;
  expect({ code, mutations: h.aws.mutations() }, running.output()).toEqual({
    code: 0,
    mutations: [],
  });
  expect(running.stdout()).not.toContain('Not seen');
  return running.stdout();
}

const causesIn = (output: string) => output.match(/^Cause: .*/gm)?.join('\n') ?? '';
const causes = async (...args: string[]) => causesIn(await explain(...args));

describe("a Node's part in a load balancer", () => {
  it('is what AWS says of the targets of an NLB', async () => {
    await serve('nlb', {
      annotations: { type: 'nlb' },
      spec: {
        ports: [
          { name: 'a', port: 80 },
          { name: 'b', port: 81 },
        ],
      },
    });
    expect(await explain('service/nlb')).toMatch(
      /Each of the Nodes \S+, \S+ is healthy\.[^]*Nothing waits/,
    );

    h.aws.settings.failsHealthCheck = ({ id, port }) => id === second.id && port % 10 === 1;
    onTestFinished(() => void (h.aws.settings.failsHealthCheck = () => false));
    const unhealthy = 'is unhealthy on port 81 (unhealthy, Target.FailedHealthChecks).';
    const output = await explain('svc/nlb');
    expect(causesIn(output)).toBe(
      `Cause: Service default/nlb: Node ${second.nodeName} ${unhealthy}`,
    );
    const anonymous = (text: string) => text.replace(/ip-[\d-]+|a[\da-f]{31}/g, 'NAME');
    const manual = readFileSync(new URL('../../../docs/ccm.md', import.meta.url), 'utf8');
    expect(anonymous(manual)).toContain(anonymous(output.replaceAll('default/nlb', 'default/web')));
    expect(output).toMatch(/To unblock it: .*health check TCP:300\d1 there/);
    expect(await causes(`node/${second.nodeName}`)).toContain(
      `For Service default/nlb, it ${unhealthy}`,
    );
    expect(await explain(`node/${first.nodeName}`)).toMatch(
      /default\/nlb, it is healthy\.[^]*Nothing waits/,
    );
  });

  it('is no fault where a Local Service has no pod, unless it has none at all', async () => {
    await serve('local', {
      annotations: { type: 'nlb' },
      spec: { externalTrafficPolicy: 'Local' },
    });
    onTestFinished(() => void (h.aws.settings.failsHealthCheck = () => false));
    h.aws.settings.failsHealthCheck = () => true;
    const labels = { 'kubernetes.io/service-name': 'local' };
    const empty = { metadata: { namespace: 'default', name: 'empty', labels }, endpoints: [] };
    await h.client.create(EndpointSlice, { ...empty, addressType: 'IPv4' });
    expect(await causes('service/local')).toContain('No backend of its load balancer is healthy');

    await h.client.create(EndpointSlice, {
      metadata: {
        namespace: 'default',
        name: 'local',
        labels: { 'kubernetes.io/service-name': 'local' },
      },
      addressType: 'IPv4',
      endpoints: [{ addresses: ['10.244.0.9'], nodeName: first.nodeName }],
    });
    const output = await explain('service/local');
    expect(causesIn(output)).toMatch(
      new RegExp(`^Cause: [^:]*: Node ${first.nodeName} is unhealthy.*$`),
    );
    expect(output).toMatch(
      new RegExp(`Node ${second.nodeName} is unhealthy.*as is right.*no ready pod`),
    );
  });

  it('is what AWS says of the instances of a classic ELB, if the policy lets it ask', async () => {
    await serve('classic');
    await h.aws.ec2.stopInstances({ InstanceIds: [second.id] });
    onTestFinished(async () => {
      await h.aws.ec2.startInstances({ InstanceIds: [second.id] });
    });
    const output = await explain('service/classic');
    expect(output).toContain(`Node ${first.nodeName} is healthy (InService)`);
    expect(causesIn(output)).toContain(`Node ${second.nodeName} is unhealthy (OutOfService`);

    askersPolicy = 'upstream';
    onTestFinished(() => void (askersPolicy = 'shadow'));
    expect(await explain('service/classic')).toMatch(
      /unknown health.*DescribeInstanceHealth is denied/,
    );
  });

  it('is none for each cause that keeps it out', async () => {
    const add = async (name: string, options?: Parameters<Harness['cloud']['addMachine']>[1]) => {
      const { nodeName } = await h.cloud.addMachine(name, options);
      onTestFinished(async () => {
        await h.cluster.kubectl('delete', 'node', nodeName);
      });
      return nodeName;
    };
    const excluded = await add('excluded', {
      node: { labels: { [Labels.excludeFromLoadBalancers]: '' } },
    });
    const untagged = await add('untagged', { tags: {} });
    const late = await add('late');
    const foreign = await add('foreign', { node: { providerID: 'other://machine' } });
    const output = await explain('service/classic');
    expect(output).toContain(`${excluded} is not a backend, because it has the label`);
    expect(output).toContain(`${untagged} is not a backend, because the instance lacks the tag`);
    expect(output).toContain(`${late} is not a backend, because it has yet to be registered`);
    expect(output).toContain(`${foreign} is not a backend, because the provider ID names no EC2`);
    expect(causesIn(output)).toMatch(
      new RegExp(`^Cause.*(${untagged}|${late}).*\nCause.*(${untagged}|${late}).*$`),
    );
    expect(await explain(`node/${excluded}`)).toContain(
      'It is behind no load balancer, because it has the label',
    );

    await patch('service/classic', {
      metadata: { annotations: prefixed({ 'target-node-labels': 'pool=a' }) },
    });
    expect(await explain(`node/${late}`)).toMatch(
      /default\/classic, it is not a backend.*target-node-labels does not select it/,
    );
    await patch('service/classic', {
      metadata: { annotations: prefixed({ 'target-node-labels': null }) },
    });
  });
});

describe('a Service has no load balancer', () => {
  it.each<[string, Sample, RegExp, string[]]>([
    [
      'idle',
      {},
      /Would create classic load balancer[^]*It has no load balancer yet.\n.*holds the Lease/,
      [],
    ],
    [
      'invalid',
      { spec: { sessionAffinity: 'ClientIP' } },
      /Cause: .*sessionAffinity must be None/,
      [],
    ],
    ['subnet', { annotations: { subnets: 'subnet-0' } }, /Cause: .*subnet-0/, []],
    [
      'delegated',
      { annotations: { type: 'external' } },
      /Cause: .*leave its load balancer to another controller/,
      [],
    ],
    [
      'classed',
      { spec: { loadBalancerClass: 'a.io/b' } },
      /Cause: .*manager of the class a.io\/b.*\n.*--load-balancer-class=a.io\/b/,
      [],
    ],
    [
      'blocked',
      { annotations: { type: 'external' }, spec: { loadBalancerClass: 'a.io/b' } },
      /Cause: .*The annotation .* is "external".*\nTo unblock it: Remove the annotation/,
      ['--load-balancer-class=a.io/b'],
    ],
  ])('if it is %s', async (name, sample, expected, flags) => {
    const service = await create(name, sample);
    onTestFinished(async () => {
      await h.client.delete(Service, service);
    });
    expect(await explain(`service/${name}`, ...flags)).toMatch(expected);
  });

  it('if it is of another type', async () => {
    expect(await explain('service/kubernetes')).toContain(
      'Its type is ClusterIP, so it gets no load balancer',
    );
  });

  it('if AWS refuses the manager, which no preview can see', async () => {
    const mend = h.aws.faults.fail('CreateLoadBalancer', { code: 'TooManyLoadBalancers' });
    await create('refused');
    await managed((ccm) =>
      waitFor('the condition', async () => {
        ccm.clock.advance(5000);
        return (await h.service('refused'))?.status.conditions?.length;
      }),
    );
    mend();
    expect(await causes('service/refused')).toMatch(
      /^Cause: .*cannot be made: .*TooManyLoadBalancers.*$/,
    );
    await managed(() => h.cluster.kubectl('delete', 'service/refused'));
  });
});

describe('a load balancer is left as it is', () => {
  it('while a change is held', async () => {
    await managed(
      async (ccm) => {
        await waitFor('the first sync', () => /"Reconciled".*default\/classic/.test(ccm.output()));
        const LoadBalancerName = (await h.aws.inventory()).classicLoadBalancers[0]!.name;
        await h.aws.elb.deleteLoadBalancerListeners({ LoadBalancerName, LoadBalancerPorts: [80] });
        ccm.clock.advance(10 * 60_000);
        await condition('classic', 'LoadBalancerChangeHeld');
      },
      '--controllers=service',
      '--drift=report',
      '--v=4',
    );
    const output = await explain('service/classic', '--drift=report');
    expect(causesIn(output)).toMatch(/^Cause: .*Held, because --drift is report.*listener.*$/);
    const [, command = ''] = /its event: kubectl (.*)/.exec(output)!;
    expect(await h.cluster.kubectl(...command.split(' '))).toContain('annotate lease');
  });

  it('while its Service is paused, even when that is deleted', async () => {
    await h.cluster.kubectl('annotate', 'service/nlb', 'outtree/paused=true');
    await h.cluster.kubectl('delete', 'service/nlb', '--wait=false');
    const output = await explain('service/nlb');
    expect(causesIn(output)).toMatch(
      /outtree\/paused is true[^]*service-lb-controller has yet to remove/,
    );
    const [, command = ''] = /End the pause with: kubectl (.*)/.exec(output)!;
    await h.cluster.kubectl(...command.split(' '));
    expect(await explain('service/nlb')).toContain('Would delete network load balancer');
  });
});

describe('a Node has no route', () => {
  const route = (machine: Machine, ...flags: string[]) =>
    explain(`node/${machine.nodeName}`, '--controllers=route', ...flags);

  it('without a pod range, with routes off, or until a manager makes it', async () => {
    expect(causesIn(await route(first, ROUTES))).toContain('no route, because it has no pod range');
    await patch(`node/${first.nodeName}`, { spec: { podCIDR: '10.244.1.0/24' } });
    expect(await route(first)).toContain(
      'It gets no route: routes are off, because --cluster-cidr is not set',
    );
    expect(causesIn(await route(first, ROUTES))).toMatch(/10.244.1.0\/24 has no route\.$/);

    const mend = h.aws.faults.fail('CreateRoute', { code: 'RouteLimitExceeded' });
    const flags = ['--controllers=route', ROUTES];
    await managed(
      () => expect.poll(() => h.events(first.nodeName)).toContain('FailedToCreateRoute'),
      ...flags,
    );
    mend();
    expect(await route(first, ROUTES)).toMatch(
      /Event .* \(FailedToCreateRoute\): .*RouteLimitExceeded/,
    );

    const isRouted = `--for=condition=NetworkUnavailable=False node/${first.nodeName}`;
    await managed(() => h.cluster.kubectl('wait', ...isRouted.split(' ')), ...flags);
    expect(await route(first, ROUTES)).toContain(
      `has a route to ${first.id} in ${h.cloud.network.routeTableId}`,
    );
  });

  it('if a route to a gateway has its range', async () => {
    const { routeTableId: RouteTableId, internetGatewayId: GatewayId } = h.cloud.network;
    await h.aws.ec2.createRoute({ RouteTableId, GatewayId, DestinationCidrBlock: '10.244.2.0/24' });
    await patch(`node/${second.nodeName}`, { spec: { podCIDR: '10.244.2.0/24' } });
    expect(causesIn(await route(second, ROUTES))).toMatch(
      /has no route: .*already sends 10.244.2.0\/24 elsewhere/,
    );
  });
});

describe('a Node is not initialised', () => {
  it('until a manager runs', async () => {
    const { nodeName } = await h.cloud.addMachine('new', { uninitialised: true });
    expect(await explain(`node/${nodeName}`, '--controllers=cloud-node')).toMatch(
      /Would update Node[^]*Cause: .*It is not initialised.*\n.*holds the Lease/,
    );
  });

  it('if no instance matches it, or its kubelet never asked, and both are listed as stuck', async () => {
    const taints = [
      { key: 'node.cloudprovider.kubernetes.io/uninitialized', effect: 'NoSchedule' },
    ];
    await h.kubelets.addNode('ghost', { taints });
    await h.kubelets.addNode('unasked');
    expect(await causes('node/ghost')).toContain('no live instance matches Node ghost');
    expect(await explain('node/unasked')).toMatch(/no provider ID.*\n.*--cloud-provider=external/);
    const stuck = await explain('--stuck-for=0s');
    expect(stuck).toMatch(/Node ghost: It is not initialised.*no live instance matches/);
    expect(stuck).toContain('Node unasked: It has no provider ID');
    expect(stuck).not.toContain(first.nodeName);
  });
});
