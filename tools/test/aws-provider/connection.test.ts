import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { inspect } from 'node:util';
import { CloudConfigError, type MetricLabels } from '@outtree/cloud-provider-api';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { GlobalKeys } from '../../src/aws/index.js';
import { recordingCall, useAws } from './harness.js';
import { NLB, service } from './services.js';

const world = useAws({ zones: 1 });
const call = recordingCall();
const ghost = { metadata: { name: 'i-0123456789abcdef0' } };
const ROLE = 'arn:aws:iam::123456789012:role/ccm';

async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

const override = (name: string, url: string, more = 'SigningRegion = us-east-1') =>
  `[ServiceOverride "${name}"]\nService = ${name}\nRegion = us-east-1\nURL = ${url}\n${more}\n`;

const startWith = (text: string) => world.start({}, { config: { path: 'cloud.conf', text } });

describe('endpoints', () => {
  const global = () => world.aws.cloudConfig(world.cluster).split('[ServiceOverride')[0]!;

  test.each([
    [['ec2', 'elasticloadbalancing']],
    [['EC2', 'Elastic Load Balancing', 'Elastic Load Balancing v2']],
  ])('are overridden under the names %j', async (names) => {
    vi.stubEnv(
      'AWS_ENDPOINT_URL',
      (await serve((_, response) => response.writeHead(400).end())).url,
    );
    const signing = 'SigningRegion = us-east-1\nSigningMethod = v4';
    const provider = await startWith(
      global() + names.map((name) => override(name, world.aws.url, signing)).join(''),
    );
    await provider.loadBalancers.ensure(service(1, NLB), [], call);
    expect(new Set(world.aws.calls.map((made) => made.service))).toEqual(
      new Set(['ec2', 'elb', 'elbv2']),
    );
    expect(world.logged).toEqual([]);
  });

  test('are signed for the region and name that the override gives', async () => {
    const signatures: unknown[] = [];
    const { url } = await serve((request, response) => {
      signatures.push(request.headers.authorization);
      response.writeHead(400).end();
    });
    const { instances } = await startWith(
      global() + override('EC2', url, 'SigningRegion = vault-1\nSigningName = compute'),
    );
    await expect(instances.state(ghost, call)).rejects.toThrow();
    expect(signatures).toEqual([expect.stringContaining('/vault-1/compute/aws4_request')]);
  });

  test('are reached through HTTPS_PROXY', async () => {
    const { server, url } = await serve((_, response) => response.end());
    const tunnels: unknown[] = [];
    server.on('connect', (request, socket) => {
      tunnels.push(request.url);
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    });
    vi.stubEnv('HTTPS_PROXY', url);
    vi.stubEnv('NO_PROXY', 'example.com');
    const { instances } = await startWith(
      global() + override('EC2', world.aws.url.replace('http', 'https')),
    );
    await expect(instances.state(ghost, call)).rejects.toThrow();
    expect(tunnels).toContain(new URL(world.aws.url).host);
  });
});

describe('RoleARN', () => {
  test('is used for every request, and renewed before it expires', async () => {
    world.useOurPolicy();
    const { loadBalancers } = await world.start({
      RoleARN: ROLE,
      SourceARN: 'arn:aws:eks:us-east-1:1:cluster/demo',
    });
    await loadBalancers.ensure(service(1), [], call);
    const [assumed, ...rest] = world.aws.calls;
    expect(assumed).toMatchObject({
      action: 'AssumeRole',
      accessKey: 'subject',
      headers: {
        'x-amz-source-account': '123456789012',
        'x-amz-source-arn': 'arn:aws:eks:us-east-1:1:cluster/demo',
      },
    });
    expect([...new Set(rest.map(({ accessKey }) => accessKey))]).toEqual([
      expect.stringMatching(/^ASIA/),
    ]);

    // The SDK reads the time from Date.
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 57 * 60_000, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    const mend = world.aws.faults.fail('AssumeRole', { code: 'Broken' });
    expect(await loadBalancers.get(service(1), call)).toHaveLength(1);
    expect(world.logged).toContain('Could not renew the session of RoleARN');
    mend();
    await loadBalancers.get(service(1), call);
    expect(world.aws.calls.at(-1)!.accessKey).toMatch(/^ASIA/);
    expect(world.aws.calls.at(-1)!.accessKey).not.toBe(rest[0]!.accessKey);
  });

  test('never falls back to the own credentials', async () => {
    world.aws.faults.deny('AssumeRole');
    const { instances } = await world.start({ RoleARN: ROLE });
    await expect(instances.state(ghost, call)).rejects.toThrow('AssumeRole failed: AccessDenied');
    expect(world.count('DescribeInstances')).toBe(0);
  });

  test('has no token in its errors', async () => {
    world.useOurPolicy();
    const { instances } = await world.start({ RoleARN: ROLE });
    world.aws.faults.fail('DescribeInstances', { code: 'Broken' });
    const error = await instances.state(ghost, call).catch((caught: unknown) => caught);
    const token = world.aws.calls.at(-1)!.headers['x-amz-security-token'] as string;
    expect(token.length).toBeGreaterThan(20);
    expect(inspect(error, { depth: 20, showHidden: true })).not.toContain(token.slice(0, 20));
  });
});

describe('instance metadata', () => {
  const NO_IDENTITY = {
    Zone: undefined,
    VPC: undefined,
    SubnetID: undefined,
    KubernetesClusterID: undefined,
  };

  /** `instanceId` is absent for a service that refuses tokens. */
  async function metadataService(instanceId?: string) {
    const paths: string[] = [];
    const { url } = await serve(({ url: path = '', method, headers }, response) => {
      if (method === 'PUT') return void response.writeHead(instanceId ? 200 : 403).end('token');
      paths.push(path);
      if (headers['x-aws-ec2-metadata-token'] !== 'token') response.statusCode = 401;
      response.end(path.endsWith('region') ? 'us-east-1' : instanceId);
    });
    const start = (keys: GlobalKeys, disabled = 'false') => {
      vi.stubEnv('AWS_EC2_METADATA_DISABLED', disabled);
      return startWith(world.aws.cloudConfig(world.cluster, keys) + override('ec2imds', url));
    };
    return { paths, start };
  }

  test('gives only what the config lacks', async () => {
    const { paths, start } = await metadataService((await world.cluster.launchInstance()).id);
    await start({ SubnetID: undefined });
    expect([...paths, ...world.aws.calls]).toEqual([]);
    const { loadBalancers } = await start(NO_IDENTITY);
    expect(paths).toEqual(['/latest/meta-data/placement/region', '/latest/meta-data/instance-id']);
    await loadBalancers.ensure(service(1), [], call);
    expect((await world.aws.inventory()).classicLoadBalancers[0]!.tags).toMatchObject(
      world.cluster.clusterTag,
    );
  });

  test.each([
    [
      {},
      /no cluster ID: tag instance i-\w+ with kubernetes.io\/cluster\/<id>=owned, or set KubernetesClusterID/,
    ],
    [
      { 'kubernetes.io/cluster/a': 'owned', KubernetesCluster: 'b' },
      /tagged for the clusters a, b/,
    ],
  ])('with the tags %j, says how to give a cluster ID', async (tags, message) => {
    const { start } = await metadataService((await world.cluster.launchInstance({ tags })).id);
    await expect(start(NO_IDENTITY)).rejects.toThrow(message);
  });

  test('is asked again while the credentials do not show the own instance', async () => {
    const { id, node } = await world.cluster.launchInstance();
    const { start } = await metadataService(id);
    const mend = world.aws.faults.fail('DescribeInstances', { code: 'AuthFailure' });
    const { instances, loadBalancers, diagnostics } = await start(NO_IDENTITY);
    await expect(diagnostics.checkEssentials!([], call)).rejects.toThrow('AuthFailure');
    mend();
    const switchBack = world.aws.faults.otherAccount();
    await expect(instances.state(node, call)).rejects.toThrow('is not in the account');
    switchBack();
    expect(await instances.state(node, call)).toBe('running');
    expect((await loadBalancers.ensure(service(1), [node], call)).ingress).toHaveLength(1);
  });

  test('is not read when disabled, nor without a token', async () => {
    const { paths, start } = await metadataService();
    await expect(start(NO_IDENTITY, 'true')).rejects.toThrow(/DISABLED is true, so set Region/);
    await expect(start({ VPC: undefined })).rejects.toThrow(CloudConfigError);
    expect(paths).toEqual([]);
  });
});

test('outlasts throttling, and counts it', async () => {
  const counted: [string, MetricLabels][] = [];
  const metric = ({ name }: { name: string }) => {
    const count = (labels: MetricLabels) => void counted.push([name, labels]);
    return { inc: count, observe: count };
  };
  const nodes = await world.launchNodes(1);
  const { loadBalancers } = await world.start(
    {},
    { metrics: { counter: metric, histogram: metric } },
  );
  world.aws.faults.throttle({ burst: 2, perSecond: 10 });
  const ensured = await Promise.all(
    Array.from({ length: 12 }, (_, n) => loadBalancers.ensure(service(n), nodes, call)),
  );
  expect(new Set(ensured.map(({ ingress }) => ingress[0]!.hostname)).size).toBe(12);
  const operation = 'CreateSecurityGroup';
  expect(counted).toEqual(
    expect.arrayContaining([
      ['cloudprovider_aws_api_request_duration_seconds', { request: 'describe_instance' }],
      ['cloudprovider_aws_api_request_errors', { request: 'create_security_group' }],
      ['cloudprovider_aws_api_throttled_requests_total', { operation_name: operation }],
      [
        'cloudprovider_aws_api_response_status_total',
        { service: 'EC2', operation, status_code: '503' },
      ],
    ]),
  );
});
