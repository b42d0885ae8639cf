import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import {
  type AwsClients,
  type AwsCluster,
  createClients,
  startAws,
  SUBJECT_ACCESS_KEY,
  type TestAws,
} from '../../src/aws/index.js';

let aws: TestAws;
let cluster: AwsCluster;
let subject: AwsClients;

beforeAll(async () => {
  aws = await startAws();
  cluster = await aws.createCluster();
  aws.settings.policy = 'admin';
  subject = createClients(aws.url, SUBJECT_ACCESS_KEY);
});
afterEach(() => {
  aws.faults.clear();
  aws.clearCalls();
});
afterAll(() => aws.stop());

const createVolume = (DryRun?: boolean) =>
  subject.ec2.createVolume({ AvailabilityZone: 'us-east-1a', Size: 1, DryRun });
const volumeCount = async () => (await aws.inventory()).volumes.length;
const outcome = (call: Promise<unknown>) =>
  call.then(
    () => 'ok',
    (error: unknown) => (error as Error).name,
  );

test("records each service's calls, but not those of the test's own clients", async () => {
  await aws.ec2.describeVpcs({});
  await createVolume();
  await outcome(createVolume(true));
  await subject.elb.describeLoadBalancers({});
  await subject.elbv2.describeLoadBalancers({});
  await outcome(subject.kms.describeKey({ KeyId: 'alias/none' }));
  await subject.sts.getCallerIdentity({});
  expect(aws.calls).toMatchObject([
    { service: 'ec2', mutating: true, status: 200, accessKey: 'subject', params: { Size: '1' } },
    { action: 'CreateVolume', mutating: false, status: 412, errorCode: 'DryRunOperation' },
    { service: 'elb', mutating: false },
    { service: 'elbv2' },
    { service: 'kms', params: { KeyId: 'alias/none' }, errorCode: 'NotFoundException' },
    { service: 'sts', status: 200 },
  ]);
  expect(aws.mutations()).toHaveLength(1);
});

test('denies in the words of each service, until undone', async () => {
  const undo = aws.faults.deny('ec2:CreateVolume', 'DescribeLoadBalancers', 'DescribeKey');
  expect(await outcome(createVolume(true))).toBe('UnauthorizedOperation');
  expect(await outcome(subject.elbv2.describeLoadBalancers({}))).toBe('AccessDenied');
  expect(await outcome(subject.kms.describeKey({ KeyId: 'k' }))).toBe('AccessDeniedException');
  undo();
  expect(await outcome(createVolume(true))).toBe('DryRunOperation');
});

test('allows only the documented policy', async () => {
  aws.faults.allowOnlyDocumentedPolicy('ec2:DescribeTags');
  expect(await outcome(subject.ec2.describeVolumes({}))).toBe('ok');
  expect(await outcome(subject.ec2.describeTags({}))).toBe('ok');
  expect(await outcome(subject.ec2.describeNetworkInterfaces({}))).toBe('UnauthorizedOperation');
});

test('fails the nth call, which changes nothing', async () => {
  const before = await volumeCount();
  aws.faults.fail('CreateVolume', { code: 'VolumeLimitExceeded', nth: 2 });
  for (const expected of ['ok', 'VolumeLimitExceeded', 'ok']) {
    expect(await outcome(createVolume())).toBe(expected);
  }
  expect(await volumeCount()).toBe(before + 2);
});

test('loses a reply after the change is made', async () => {
  const before = await volumeCount();
  aws.faults.loseReply('CreateVolume');
  await expect(createVolume()).rejects.toMatchObject({ code: 'ECONNRESET' });
  expect(await volumeCount()).toBe(before + 1);
});

test('runs the hook between a mutation and its reply', async () => {
  const before = await volumeCount();
  const seen: number[] = [];
  aws.faults.afterMutation(async () => seen.push(await volumeCount()));
  await subject.ec2.describeVolumes({});
  await createVolume();
  expect(seen).toEqual([before + 1]);
});

test('delays a call past the patience of its caller', async () => {
  aws.faults.delay(1000, 'DescribeVpcs');
  const call = subject.ec2.describeVpcs({}, { abortSignal: AbortSignal.timeout(200) });
  expect(await outcome(call)).toBe('AbortError');
});

test('throttles each action by itself', async () => {
  aws.faults.throttle({ burst: 1, perSecond: 0 });
  for (const expected of ['ok', 'RequestLimitExceeded']) {
    expect(await outcome(subject.ec2.describeVpcs({}))).toBe(expected);
  }
  for (const expected of ['ok', 'Throttling']) {
    expect(await outcome(subject.elb.describeLoadBalancers({}))).toBe(expected);
  }
});

test('hides an instance from lists and lookups', async () => {
  const [hidden, shown] = [await cluster.launchInstance(), await cluster.launchInstance()];
  const lookUp = () => outcome(subject.ec2.describeInstances({ InstanceIds: [hidden.id] }));
  aws.faults.hide(hidden.id, { calls: 2 });
  const { Reservations } = await subject.ec2.describeInstances({});
  expect(Reservations!.flatMap((r) => r.Instances ?? [])).toMatchObject([{ InstanceId: shown.id }]);
  expect(await lookUp()).toBe('InvalidInstanceID.NotFound');
  expect(await lookUp()).toBe('ok');
});

test('hides what is new', async () => {
  aws.faults.hideNew({ calls: 1 });
  const { VolumeId } = await createVolume();
  for (const expected of ['InvalidVolume.NotFound', 'ok']) {
    expect(await outcome(subject.ec2.describeVolumes({ VolumeIds: [VolumeId!] }))).toBe(expected);
  }
});

test('accounts that were built alike have equal inventories', async () => {
  const build = async () => {
    await aws.reset();
    await (await aws.createCluster({ zones: 1 })).launchInstance();
    return aws.inventory();
  };
  const first = await build();
  expect(first).toMatchObject({
    securityGroups: [{ name: 'nodes', rules: [{ protocol: '-1', source: 'nodes' }] }],
    routes: [{ table: 'public', destination: '0.0.0.0/0', target: 'internet' }],
    volumes: [],
  });
  expect(await build()).toEqual(first);
});
