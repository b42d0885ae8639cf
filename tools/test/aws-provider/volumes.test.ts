import {
  InvalidRequestError,
  RetryLaterError,
  type VolumeRequest,
  type Volumes,
} from '@outtree/cloud-provider-api';
import { beforeEach, describe, expect, test } from 'vitest';
import { editReply, type Match } from '../../src/aws/index.js';
import { members, type Xml } from '../../src/aws/protocol.js';
import { recordingCall, useAws } from './harness.js';

const world = useAws();
const zone = 'us-east-1a';
let volumes: Volumes;
let call: ReturnType<typeof recordingCall>;

beforeEach(async () => {
  ({ volumes } = await world.start());
  call = recordingCall();
});

const create = (request: Partial<VolumeRequest> = {}) =>
  volumes.create({ name: 'pvc-1', sizeGiB: 8, zone, ...request }, call);
const inventory = async () => (await world.aws.inventory()).volumes;

/** Changes what EC2 says of each volume, in the next `times` replies or in all. */
const report = (action: Match, edit: (volume: Xml) => unknown, times?: number) =>
  world.aws.faults.intercept(
    action,
    async (request, next) => editReply(await next(request), 'volumeId', edit),
    { times },
  );
const reportAttachments = (status: string, times?: number) =>
  report(
    ({ params }) => 'VolumeId.1' in params && params.Action === 'DescribeVolumes',
    (volume) => members(volume, 'attachmentSet').map((found) => (found.status = status)),
    times,
  );

test('the whole life of a volume needs only the documented IAM policy', async () => {
  const { node, id: instanceId } = await world.cluster.launchInstance();
  world.aws.faults.allowOnlyDocumentedPolicy();
  const { id } = await create();
  expect(await volumes.attach(`aws://${zone}/${id}`, node, call)).toBe('/dev/xvdba');
  expect(await volumes.resize(`aws:///${id}`, 12, call)).toBe(12);
  expect(await volumes.labels(id, call)).toEqual({
    'topology.kubernetes.io/zone': zone,
    'topology.kubernetes.io/region': 'us-east-1',
  });
  await expect(volumes.delete(id, call)).rejects.toThrow(`attached to ${instanceId}`);
  await volumes.detach(id, node, call);
  await volumes.delete(id, call);
  expect(world.mutations().join()).toBe(
    'CreateVolume,AttachVolume,ModifyVolume,DetachVolume,DeleteVolume',
  );
  expect(await inventory()).toEqual([]);
});

describe('create', () => {
  test("tags the volume in the one call, and the cluster's tag wins", async () => {
    const tags = { team: 'a & b', 'kubernetes.io/cluster/demo': 'shared' };
    await create({ tags, parameters: { type: 'gp3' } });
    expect(world.mutations()).toEqual(['CreateVolume']);
    const [volume] = await inventory();
    expect(volume).toMatchObject({ type: 'gp3', sizeGiB: 8, zone });
    expect(volume!.tags).toEqual({
      Name: 'kubernetes-dynamic-pvc-1',
      'kubernetes.io/cluster/demo': 'owned',
      'kubernetes.io/created-for/pv/name': 'pvc-1',
      team: 'a & b',
    });
  });

  test('makes one volume when the reply is lost, and when two calls race', async () => {
    world.aws.faults.loseReply('CreateVolume', { nth: 1 });
    const [first, second] = await Promise.all([create(), create()]);
    expect(second.id).toBe(first.id);
    expect(await inventory()).toHaveLength(1);
  });

  test.each<Record<string, string>>([{}, { changed: 'yes' }])(
    'makes one volume while EC2 hides the first, with the tags %j',
    async (tags) => {
      const { id } = await create();
      world.aws.faults.hide(id, { calls: 3 });
      expect(await create({ tags })).toMatchObject({ id });
      expect(await inventory()).toHaveLength(1);
    },
  );

  test('can use the name of a deleted volume', async () => {
    const { id } = await create();
    await volumes.delete(id, call);
    expect((await create()).id).not.toBe(id);
    expect(await inventory()).toHaveLength(1);
  });

  test("takes neither another cluster's volume, nor a name with a wildcard, for its own", async () => {
    world.aws.settings.policyClusters = ['demo', 'other'];
    const other = await world.start({ KubernetesClusterID: 'other' });
    await other.volumes.create({ name: 'pvc-1', sizeGiB: 8, zone }, call);
    await create();
    await create({ name: 'pvc-*' });
    expect(await inventory()).toHaveLength(3);
  });

  test('waits while the volume is being created, and reports a failed one', async () => {
    const byId: Match = ({ params }) => 'VolumeId.1' in params;
    report(byId, (volume) => (volume.status = 'creating'), 2);
    await create();
    expect(world.count('DescribeVolumes')).toBe(4);
    report(byId, (volume) => (volume.status = 'error'));
    await expect(create()).rejects.toThrow('has failed');
  });

  test.each([{ sizeGiB: 9 }, { zone: 'us-east-1b' }, { sizeGiB: 0.5 }, { name: '' }])(
    'refuses %j without a change',
    async (request) => {
      await create();
      await expect(create(request)).rejects.toThrow(InvalidRequestError);
      expect(world.count('CreateVolume')).toBe(1);
    },
  );
});

describe('a KMS key', () => {
  const newKey = async (KeySpec?: 'RSA_2048') =>
    (await world.aws.kms.createKey({ KeySpec })).KeyMetadata!.KeyId!;
  const createWith = (kmsKeyId: string) => create({ parameters: { kmsKeyId } });

  test('encrypts the volume', async () => {
    const key = await newKey();
    await createWith(key);
    expect(world.aws.mutations()).toMatchObject([{ params: { KmsKeyId: key } }]);
    expect(await inventory()).toMatchObject([{ encrypted: true }]);
  });

  test('that EBS cannot use is refused before the create', async () => {
    const [disabled, doomed] = [await newKey(), await newKey()];
    await world.aws.kms.disableKey({ KeyId: disabled });
    await world.aws.kms.scheduleKeyDeletion({ KeyId: doomed, PendingWindowInDays: 7 });
    await expect(createWith('alias/none')).rejects.toThrow('"alias/none" does not exist');
    await expect(createWith(disabled)).rejects.toThrow('state Disabled');
    await expect(createWith(doomed)).rejects.toThrow('state PendingDeletion');
    await expect(createWith(await newKey('RSA_2048'))).rejects.toThrow('symmetric');
    expect(world.mutations()).toEqual([]);
  });

  test('that may not be read is tried, and a dropped volume is noticed', async () => {
    const KeyId = await newKey();
    await world.aws.kms.disableKey({ KeyId });
    world.aws.faults.deny('DescribeKey');
    await expect(createWith(KeyId)).rejects.toThrow('dropped it');
    expect(call.warnings).toMatchObject([{ reason: 'KeyNotChecked' }]);
    await world.aws.kms.enableKey({ KeyId });
    await createWith(KeyId);
    expect(await inventory()).toHaveLength(1);
  });
});

describe('attachments', () => {
  const setUp = async () => ({ ...(await world.cluster.launchInstance()), volume: await create() });

  test('a lost reply attaches and detaches once', async () => {
    const { node, volume } = await setUp();
    world.aws.faults.loseReply('AttachVolume', { nth: 1 });
    world.aws.faults.loseReply('DetachVolume', { nth: 1 });
    expect(await volumes.attach(volume.id, node, call)).toBe('/dev/xvdba');
    await volumes.detach(volume.id, node, call);
    expect(await inventory()).toMatchObject([{ attachments: [] }]);
  });

  test('a device that EC2 does not list yet as taken is passed over', async () => {
    const { node, volume } = await setUp();
    const second = await create({ name: 'pvc-2' });
    await volumes.attach(volume.id, node, call);
    world.aws.faults.hide(volume.id);
    expect(await volumes.attach(second.id, node, call)).toBe('/dev/xvdbb');
  });

  test('a Node in another zone is refused with the remedy', async () => {
    const { node } = await world.cluster.launchInstance({ zone: 'us-east-1b' });
    await expect(volumes.attach((await create()).id, node, call)).rejects.toThrow('node affinity');
    expect(world.count('AttachVolume')).toBe(0);
  });

  test('attach waits until the volume is attached', async () => {
    const { node, volume } = await setUp();
    const undo = reportAttachments('attaching');
    await expect(volumes.attach(volume.id, node, call)).rejects.toThrow(RetryLaterError);
    undo();
    expect(await volumes.attach(volume.id, node, call)).toBe('/dev/xvdba');
    expect(world.count('AttachVolume')).toBe(1);
  });

  test('a volume that is still mounted is neither forced off nor attached elsewhere', async () => {
    const [{ node, volume }, other] = [await setUp(), await world.cluster.launchInstance()];
    await volumes.attach(volume.id, node, call);
    reportAttachments('busy');
    await expect(volumes.detach(volume.id, node, call)).rejects.toThrow('unmount it there');
    await expect(volumes.attach(volume.id, other.node, call)).rejects.toThrow(RetryLaterError);
    expect(world.mutations()).toEqual(['CreateVolume', 'AttachVolume']);
  });

  test('a volume leaves a stopped instance whose Node is known only by provider ID', async () => {
    const { node, volume, id } = await setUp();
    await volumes.attach(volume.id, node, call);
    await world.aws.ec2.stopInstances({ InstanceIds: [id] });
    await volumes.detach(volume.id, { metadata: { name: 'removed' }, spec: node.spec }, call);
    expect(await inventory()).toMatchObject([{ attachments: [] }]);
  });
});

describe('resize', () => {
  const reportState = (state: string, times?: number) =>
    report('DescribeVolumesModifications', (found) => (found.modificationState = state), times);

  test('waits for a modification under way, and starts no second one', async () => {
    world.useOurPolicy();
    const { id } = await create();
    const undo = reportState('modifying');
    await expect(volumes.resize(id, 12, call)).rejects.toThrow(RetryLaterError);
    await expect(volumes.resize(id, 12, call)).rejects.toThrow(RetryLaterError);
    undo();
    reportState('optimizing');
    expect(await volumes.resize(id, 12, call)).toBe(12);
    expect(world.count('ModifyVolume')).toBe(1);
  });

  test('reports a modification that fails', async () => {
    world.useOurPolicy();
    const { id } = await create();
    reportState('failed');
    await expect(volumes.resize(id, 12, call)).rejects.toThrow('could not grow');
  });
});

test.each([[], [{ Key: 'kubernetes.io/cluster/demo', Value: 'shared' }]])(
  'a volume that the cluster does not own is not deleted',
  async (...Tags) => {
    const { VolumeId } = await world.aws.ec2.createVolume({ AvailabilityZone: zone, Size: 1 });
    if (Tags.length > 0) await world.aws.ec2.createTags({ Resources: [VolumeId!], Tags });
    await expect(volumes.delete(VolumeId!, call)).rejects.toThrow('lacks the tag');
    expect(world.mutations()).toEqual([]);
  },
);

test.each(['', 'snap-1', 'vol-*', 'aws://vol-1'])('%j never reaches EC2 as an ID', async (id) => {
  await expect(volumes.delete(id, call)).rejects.toThrow(InvalidRequestError);
  expect(world.aws.calls).toEqual([]);
});
