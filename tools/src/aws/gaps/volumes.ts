import type { Volume } from '@aws-sdk/client-ec2';
import { KMSServiceException } from '@aws-sdk/client-kms';
import { afterSuccess, AwsError, type Layer, onActions, sendAlso, textOf } from '../protocol.js';
import type { Account } from './account.js';
import { Replays } from './replays.js';

/** Client tokens, unusable keys, and the attachments that EC2 refuses. */
export function volumes({ moto }: Account): Layer {
  const tokens = new Replays({
    key: 'ClientToken',
    id: 'volumeId',
    conflict: 'IdempotentParameterMismatch',
  });

  async function findVolume(id = ''): Promise<Volume> {
    const { Volumes: [volume] = [] } = await moto.ec2.describeVolumes({
      Filters: [{ Name: 'volume-id', Values: [id] }],
    });
    if (volume) return volume;
    throw new AwsError('InvalidVolume.NotFound', `The volume '${id}' does not exist.`);
  }

  async function keyIsUsable(KeyId: string): Promise<boolean> {
    try {
      return (await moto.kms.describeKey({ KeyId })).KeyMetadata?.KeyState === 'Enabled';
    } catch (error) {
      if (error instanceof KMSServiceException) return false;
      throw error;
    }
  }

  return onActions('ec2', {
    async CreateVolume(request, next) {
      const reply = await tokens.create(request, next);
      const [VolumeId, key] = [textOf(reply, 'volumeId'), request.params.KmsKeyId];
      // EC2 checks the key after it has replied, and then drops the volume without a word.
      if (VolumeId && key && !(await keyIsUsable(key))) {
        await sendAlso(next, request, 'DeleteVolume', { VolumeId });
        tokens.retire(VolumeId);
      }
      return reply;
    },

    DeleteVolume: afterSuccess((params) => tokens.retire(params.VolumeId)),

    async AttachVolume(request, next) {
      const { VolumeId = '', InstanceId = '', Device = '' } = request.params;
      const volume = await findVolume(VolumeId);
      if (volume.Attachments?.length) {
        throw new AwsError('VolumeInUse', `${VolumeId} is already attached to an instance`);
      }
      const { Reservations } = await moto.ec2.describeInstances({
        Filters: [{ Name: 'instance-id', Values: [InstanceId] }],
      });
      const instance = Reservations?.[0]?.Instances?.[0];
      if (!instance) return next(request);
      if (instance.State?.Name === 'terminated') {
        throw new AwsError('IncorrectState', `Instance '${InstanceId}' is not 'running'.`);
      }
      if (instance.Placement?.AvailabilityZone !== volume.AvailabilityZone) {
        const message = `The volume '${VolumeId}' is not in the same availability zone as instance '${InstanceId}'`;
        throw new AwsError('InvalidVolume.ZoneMismatch', message);
      }
      if (instance.BlockDeviceMappings?.some(({ DeviceName }) => DeviceName === Device)) {
        const message = `Invalid value '${Device}' for unixDevice. Attachment point ${Device} is already in use`;
        throw new AwsError('InvalidParameterValue', message);
      }
      return next(request);
    },

    async DetachVolume(request, next) {
      const { VolumeId = '', InstanceId = '' } = request.params;
      const { Attachments: [attachment] = [] } = await findVolume(VolumeId);
      if (!attachment) {
        throw new AwsError('IncorrectState', `Volume '${VolumeId}' is in the 'available' state.`);
      }
      if (attachment.InstanceId !== InstanceId) {
        const message = `The volume '${VolumeId}' is not attached to instance '${InstanceId}'`;
        throw new AwsError('InvalidAttachment.NotFound', message);
      }
      return next(request);
    },
  });
}
