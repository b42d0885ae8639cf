import { DeleteVolumeCommand } from '@aws-sdk/client-ec2';
import {
  type Call,
  CloudError,
  InvalidRequestError,
  Labels,
  type Volumes,
} from '@outtree/cloud-provider-api';
import { parseVolumeId } from '@outtree/csi-migration';
import type { Cloud } from '../cloud.js';
import type { Locator } from '../instances/locate.js';
import { isOutside } from '../regions.js';
import { Attachments } from './attachments.js';
import { createVolume } from './create.js';
import { reasonToKeep } from './deletion.js';
import { findDisk, requireDisk, toVolume, VOLUME_NOT_FOUND } from './disk.js';
import { resizeVolume } from './resize.js';

/** EBS volumes. IDs are taken in their in-tree and CSI forms, and given in the CSI form. */
export function createVolumes(cloud: Cloud, locator: Locator): Volumes {
  const attachments = new Attachments(cloud, locator);
  return {
    create: (request, call) => createVolume(cloud, request, call),
    describe: async (id, call) => toVolume(await requireDisk(cloud, id, call)),
    attach: (id, node, call) => attachments.attach(id, node, call),
    detach: (id, node, call) => attachments.detach(id, node, call),
    resize: (id, sizeGiB, call) => resizeVolume(cloud, id, sizeGiB, call),
    delete: (id, call) => deleteVolume(cloud, id, call),
    async labels(id, call) {
      const { zone } = await requireDisk(cloud, id, call);
      return { [Labels.zone]: zone, [Labels.region]: cloud.region };
    },
  };
}

async function deleteVolume(cloud: Cloud, id: string, call: Call): Promise<void> {
  const disk = await findDisk(cloud, id, call);
  const { zone = '' } = parseVolumeId(id);
  if (!disk && isOutside(cloud.region, zone))
    throw new InvalidRequestError(`${id} is outside ${cloud.region}; delete it in its own region`);
  if (!disk) return;
  const reason = reasonToKeep(disk, cloud.cluster);
  if (reason) throw new CloudError(reason);

  const before = { sizeGiB: disk.sizeGiB, zone: disk.zone };
  const { performed, reply } = await cloud.clients.ec2.change(
    call,
    { action: 'delete', resource: 'volume', name: disk.id, before },
    new DeleteVolumeCommand({ VolumeId: disk.id }),
    [VOLUME_NOT_FOUND],
  );
  if (performed && !reply) await cloud.witness.assertSeen(call.signal);
}
