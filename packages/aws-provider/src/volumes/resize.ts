import {
  DescribeVolumesModificationsCommand,
  ModifyVolumeCommand,
  type VolumeModification,
} from '@aws-sdk/client-ec2';
import { type Call, CloudError } from '@outtree/cloud-provider-api';
import { ignoring } from '../clients/errors.js';
import { filters } from '../clients/filters.js';
import { DENIED } from '../clients/optional-actions.js';
import type { Cloud } from '../cloud.js';
import { explainRefusal, requireDisk } from './disk.js';
import { checkSize } from './parameters.js';
import { whenSettled } from './poll.js';

/** Resolves once a file system can use the new size, which is before EBS has done optimizing. */
export async function resizeVolume(
  cloud: Cloud,
  id: string,
  sizeGiB: number,
  call: Call,
): Promise<number> {
  checkSize(sizeGiB);
  const { id: VolumeId, sizeGiB: oldSize } = await requireDisk(cloud, id, call);
  const underWay = await lastModification(cloud, VolumeId, call);
  const isRequested =
    underWay?.ModificationState === 'modifying' && (underWay.TargetSize ?? 0) >= sizeGiB;
  if (!isRequested) {
    if (oldSize >= sizeGiB) return oldSize;
    const [before, after] = [{ sizeGiB: oldSize }, { sizeGiB }];
    const { performed } = await cloud.clients.ec2
      .change(
        call,
        { action: 'update', resource: 'volume', name: VolumeId, before, after },
        new ModifyVolumeCommand({ VolumeId, Size: sizeGiB }),
      )
      .catch(explainRefusal);
    if (!performed) return sizeGiB;
  }

  return whenSettled(cloud, call, `volume ${VolumeId} is still growing`, async () => {
    const last = await lastModification(cloud, VolumeId, call);
    const isEarlier = !isRequested && Number(last?.StartTime) === Number(underWay?.StartTime);
    if (last?.ModificationState === 'failed' && !isEarlier) {
      throw new CloudError(`volume ${VolumeId} could not grow: ${last.StatusMessage ?? 'failed'}`);
    }
    const disk = await requireDisk(cloud, id, call);
    const isUsable = last?.ModificationState !== 'modifying' && disk.sizeGiB >= sizeGiB;
    return isUsable ? disk.sizeGiB : undefined;
  });
}

/** The documented IAM policy does not allow this read, and then the volume's size has to do. */
async function lastModification(
  { clients, optional }: Cloud,
  id: string,
  { signal }: Call,
): Promise<VolumeModification | undefined> {
  const Filters = filters({ 'volume-id': id });
  const reply = await optional.attempt(
    'ec2:DescribeVolumesModifications',
    'the progress of volume resizes',
    () =>
      clients.ec2
        .send(new DescribeVolumesModificationsCommand({ Filters }), signal)
        .catch(ignoring('InvalidVolumeModification.NotFound')),
  );
  if (reply === DENIED) return undefined;
  return reply?.VolumesModifications?.toSorted(
    (a, b) => Number(a.StartTime) - Number(b.StartTime),
  ).at(-1);
}
