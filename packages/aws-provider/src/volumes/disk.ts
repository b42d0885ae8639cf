import { DescribeVolumesCommand, type Volume as Ec2Volume } from '@aws-sdk/client-ec2';
import {
  type Call,
  InvalidRequestError,
  type Volume,
  type VolumeAttachment,
  VolumeNotFoundError,
} from '@outtree/cloud-provider-api';
import { parseVolumeId } from '@outtree/csi-migration';
import { hasCode, ignoring, messageOf } from '../clients/errors.js';
import { filters } from '../clients/filters.js';
import type { Cloud } from '../cloud.js';
import { fromAwsTags, type Tags } from '../tags.js';

export const VOLUME_NOT_FOUND = 'InvalidVolume.NotFound';

export interface Attachment extends Omit<VolumeAttachment, 'providerID'> {
  readonly instanceId: string;
}

/** The little that is read of an EBS volume. */
export interface Disk extends Omit<Volume, 'attachments'> {
  readonly state: string;
  readonly attachments: readonly Attachment[];
  readonly tags: Tags;
}

/** Takes a volume ID in any form that a PersistentVolume may hold. */
function handleOf(id: string): string {
  try {
    const { handle } = parseVolumeId(id);
    if (/^vol-[\da-z]+$/.test(handle)) return handle;
  } catch (cause) {
    throw new InvalidRequestError(messageOf(cause), { cause });
  }
  throw new InvalidRequestError(`${JSON.stringify(id)} is not an EBS volume ID, such as vol-0a1b`);
}

export function isGone({ State }: Pick<Ec2Volume, 'State'>): boolean {
  return State === 'deleting' || State === 'deleted';
}

export async function findDisk(cloud: Cloud, id: string, call: Call): Promise<Disk | undefined> {
  const command = new DescribeVolumesCommand({ VolumeIds: [handleOf(id)] });
  const found = await cloud.witness.trust(
    () =>
      cloud.clients.ec2
        .send(command, call.signal)
        .then(({ Volumes }) => Volumes?.[0], ignoring(VOLUME_NOT_FOUND)),
    call.signal,
  );
  return toDisks(found && [found])[0];
}

export async function requireDisk(cloud: Cloud, id: string, call: Call): Promise<Disk> {
  const disk = await findDisk(cloud, id, call);
  if (disk) return disk;
  throw new VolumeNotFoundError(`volume ${handleOf(id)} does not exist in ${cloud.region}`);
}

export function listDisks(
  cloud: Cloud,
  where: Parameters<typeof filters>[0],
  call: Call,
): Promise<Disk[]> {
  return cloud.clients.ec2.list(
    (NextToken) =>
      new DescribeVolumesCommand({ Filters: filters(where), MaxResults: 500, NextToken }),
    (page) => toDisks(page.Volumes),
    call.signal,
  );
}

export function toVolume({ id, sizeGiB, zone, attachments }: Disk): Volume {
  return {
    id,
    sizeGiB,
    zone,
    attachments: attachments.map(({ instanceId, ...attachment }) => ({
      providerID: `aws:///${zone}/${instanceId}`,
      ...attachment,
    })),
  };
}

/** For `catch`: gives EC2's refusals the meaning that they have in the provider interface. */
export function explainRefusal(cause: unknown): never {
  if (hasCode(cause, VOLUME_NOT_FOUND)) throw new VolumeNotFoundError(cause.message, { cause });
  const invalid = ['InvalidParameterValue', 'InvalidParameterCombination', 'InvalidZone.NotFound'];
  throw hasCode(cause, ...invalid) ? new InvalidRequestError(cause.message, { cause }) : cause;
}

function toDisks(volumes: readonly Ec2Volume[] = []): Disk[] {
  return volumes
    .filter((volume) => !isGone(volume))
    .map(({ Attachments = [], ...volume }) => ({
      id: volume.VolumeId ?? '',
      sizeGiB: volume.Size ?? 0,
      zone: volume.AvailabilityZone ?? '',
      state: volume.State ?? 'creating',
      attachments: Attachments.flatMap(({ InstanceId = '', Device = '', State = 'attaching' }) => {
        // `busy` is a detach that waits for the instance to unmount the volume.
        const state = State === 'busy' ? 'detaching' : State;
        return state === 'detached' ? [] : { instanceId: InstanceId, device: Device, state };
      }),
      tags: fromAwsTags(volume.Tags),
    }));
}
