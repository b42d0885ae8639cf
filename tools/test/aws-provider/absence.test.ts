import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type CloudNode, RetryLaterError } from '@outtree/cloud-provider-api';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { HTML_PAGE } from '../../src/aws/index.js';
import { recordingCall, useAws } from './harness.js';
import { service } from './services.js';

const world = useAws();
const call = recordingCall();
const UNSEEN = 'these credentials see nothing of vpc-';
const nodeAt = (providerID: string): CloudNode => ({
  metadata: { name: 'a' },
  spec: { providerID },
});
const ghost = nodeAt('aws:///us-east-1a/i-0123456789abcdef0');

test.each([
  ['a page', HTML_PAGE],
  ['nothing', ''],
  ['JSON', '{"message":"ok"}'],
  ['another root', '<Response><reservationSet/></Response>'],
])('a reply of 200 with %s is an error for every service', async (_, body) => {
  const { instances, loadBalancers, volumes } = await world.start();
  const assuming = await world.start({ RoleARN: 'arn:aws:iam::123456789012:role/ccm' });
  const encrypted = { name: 'a', sizeGiB: 1, zone: 'us-east-1a', parameters: { kmsKeyId: 'a' } };
  const uses = {
    ec2: () => instances.state(ghost, call),
    elb: () => loadBalancers.delete(service(1), call),
    elbv2: () => loadBalancers.delete(service(1), call),
    kms: () => volumes.create(encrypted, call),
    sts: () => assuming.instances.state(ghost, call),
  };
  for (const [name, use] of Object.entries(uses)) {
    const undo = world.aws.faults.answerWith(body, (request) => request.service === name);
    await expect(use(), name).rejects.toThrow(/ failed: /);
    undo();
  }
  expect(world.mutations()).toEqual([]);
});

test('a mutation that is answered with a page has not succeeded', async () => {
  const [node] = await world.launchNodes(1);
  const { routes } = await world.start();
  world.aws.faults.answerWith(HTML_PAGE, 'CreateRoute');
  await expect(routes.create(node!, '10.244.0.0/24', call)).rejects.toThrow('MalformedReply');
});

test('nothing is absent for another account', async () => {
  const [node] = await world.launchNodes(1);
  const { instances, instanceTags, loadBalancers, routes, volumes } = await world.start();
  const { id } = await volumes.create({ name: 'a', sizeGiB: 1, zone: 'us-east-1a' }, call);
  await loadBalancers.ensure(service(1), [node!], call);
  world.aws.faults.otherAccount();
  world.aws.clearCalls();
  const uses = [
    () => instances.state(node!, call),
    () => instances.state({ metadata: node!.metadata }, call),
    () => instances.state(nodeAt('aws:///us-east-1a/a/fargate-10.0.100.9'), call),
    () => instanceTags.remove(node!, { a: 'b' }, call),
    () => loadBalancers.get(service(1), call),
    () => loadBalancers.delete(service(1), call),
    () => volumes.describe(id, call),
    () => volumes.detach(id, node!, call),
    () => volumes.delete(id, call),
  ];
  for (const use of uses) await expect(use(), String(use)).rejects.toThrow(UNSEEN);
  await expect(routes.list([node!], call)).rejects.toThrow('no route table');
  expect(world.mutations()).toEqual([]);
});

test('a deletion during which the account changes is not done', async () => {
  const { loadBalancers } = await world.start();
  await loadBalancers.ensure(service(1), await world.launchNodes(1), call);
  world.aws.faults.afterMutation(() => world.aws.faults.otherAccount());
  await expect(loadBalancers.delete(service(1), call)).rejects.toThrow(UNSEEN);
});

test('all services use one key, and a witness with another key does not count', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'outtree-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  // Each run of the helper gives a new key.
  const helper = `printf '{"Version":1,"AccessKeyId":"key%s","SecretAccessKey":"s","Expiration":"%s"}' $$ $(cat ${folder}/expiry)`;
  const expireInAnHour = () =>
    writeFileSync(join(folder, 'expiry'), new Date(Date.now() + 3_600_000).toISOString());
  expireInAnHour();
  writeFileSync(join(folder, 'config'), `[default]\ncredential_process = ${helper}\n`);
  vi.stubEnv('AWS_CONFIG_FILE', join(folder, 'config'));
  vi.stubEnv('AWS_ACCESS_KEY_ID', '');
  const { instances, loadBalancers } = await world.start();
  await loadBalancers.delete(service(1), call);
  expect(new Set(world.aws.calls.map(({ accessKey }) => accessKey)).size).toBe(1);

  onTestFinished(() => void vi.useRealTimers());
  world.aws.faults.intercept('DescribeInstances', (request, next) => {
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_000, shouldAdvanceTime: true });
    expireInAnHour();
    return next(request);
  });
  await expect(instances.state(ghost, call)).rejects.toThrow(RetryLaterError);
});

test('one witness serves all absences of a moment, and none is asked for what is found', async () => {
  const [node] = await world.launchNodes(1);
  const { instances } = await world.start();
  await instances.state(node!, call);
  expect(world.count('DescribeSubnets')).toBe(0);
  const ghosts = Array.from({ length: 50 }, (_, n) => nodeAt(`aws:///us-east-1a/i-0${n}`));
  const states = await Promise.all(ghosts.map((each) => instances.state(each, call)));
  expect([...new Set(states), world.count('DescribeSubnets')]).toEqual(['not-found', 1]);
});

test('a role that may read only instances has those as its witness', async () => {
  await world.launchNodes(1);
  const { instances } = await world.start();
  world.aws.faults.deny(({ action }) => action !== 'DescribeInstances');
  expect(await instances.state(ghost, call)).toBe('not-found');
  world.aws.faults.otherAccount();
  await expect(instances.state(ghost, call)).rejects.toThrow(UNSEEN);
});

test('what is in another region is not absent', async () => {
  const { instances, volumes } = await world.start();
  const { id } = await world.cluster.launchInstance();
  await world.aws.ec2.terminateInstances({ InstanceIds: [id] });
  const named = { metadata: { name: 'ip-10-9-9-9.eu-west-1.compute.internal' } };
  for (const node of [nodeAt(`aws:///eu-west-1a/${id}`), named])
    expect(await instances.state(node, call)).toBe('foreign');
  await expect(volumes.delete('aws://eu-west-1a/vol-0123', call)).rejects.toThrow('outside');
  await volumes.delete('aws://us-east-1a/vol-0123', call);
});

describe('the essential checks', () => {
  const statuses = async (nodes: CloudNode[], KubernetesClusterID = 'demo') => {
    const { diagnostics } = await world.start({ KubernetesClusterID });
    return (await diagnostics.checkEssentials!(nodes, call)).map(({ status }) => status).join();
  };

  test('take one request, and tell a wrong ID from a want of evidence', async () => {
    world.aws.faults.allowOnlyDocumentedPolicy();
    const tagged = await world.launchNodes(2);
    expect(await statuses(tagged)).toBe('ok,ok');
    expect(world.aws.calls).toHaveLength(1);
    expect(await statuses(tagged, 'dmeo')).toBe('ok,error');
    expect(await statuses([{ metadata: tagged[0]!.metadata }], 'dmeo')).toBe('ok,error');
    expect(await statuses([...Array<CloudNode>(5).fill(ghost), ...tagged])).toBe('ok,ok');
    expect(await statuses([ghost], 'dmeo')).toBe('ok,unchecked');
    const bare = await world.launchNodes(1, { tags: {} });
    expect(await statuses(bare)).toBe('ok,ok');
    expect(await statuses(bare, 'dmeo')).toBe('ok,error');
    const mistagged = await world.launchNodes(1, { tags: { 'kubernetes.io/cluster/old': '' } });
    world.aws.faults.fail('DescribeSubnets', { code: 'InternalError', status: 500 });
    for (const nodes of [tagged, bare, mistagged]) expect(await statuses(nodes)).toBe('ok,ok');
  });

  test('fail for refused credentials, and give no answer in an outage', async () => {
    const mend = world.aws.faults.fail(() => true, { code: 'AuthFailure', status: 401 });
    expect(await statuses([])).toBe('error');
    mend();
    world.aws.faults.fail(() => true, { code: 'InternalError', status: 500 });
    await expect(statuses([])).rejects.toThrow('InternalError');
  });
});
