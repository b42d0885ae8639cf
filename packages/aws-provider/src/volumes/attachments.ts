import { AttachVolumeCommand, DetachVolumeCommand } from '@aws-sdk/client-ec2';
import {
  type Call,
  CloudError,
  type CloudNode,
  RetryLaterError,
} from '@outtree/cloud-provider-api';
import { hasCode } from '../clients/errors.js';
import { Turns } from '../clients/turns.js';
import type { Cloud } from '../cloud.js';
import type { Locator } from '../instances/locate.js';
import { referenceOf } from '../instances/node-reference.js';
import {
  type Attachment,
  type Disk,
  explainRefusal,
  findDisk,
  listDisks,
  requireDisk,
  VOLUME_NOT_FOUND,
} from './disk.js';
import { whenSettled } from './poll.js';

const LETTERS = 'abcdefghijklmnopqrstuvwxyz'.split('');

/** The in-tree plugin's range, which leaves the short names to the instance's own disks. */
const DEVICES = ['b', 'c'].flatMap((first) => LETTERS.map((last) => `/dev/xvd${first}${last}`));

const DETACHING_RETRY_MS = 5000;

interface Requested {
  readonly device: string;
  readonly performed: boolean;
}

export class Attachments {
  /** So that two volumes do not pick the same device. */
  readonly #turns = new Turns();

  constructor(
    private readonly cloud: Cloud,
    private readonly locator: Locator,
  ) {}

  async attach(id: string, node: CloudNode, call: Call): Promise<string> {
    const instance = await this.locator.require(node, call, 0);
    const disk = await requireDisk(this.cloud, id, call);
    if (disk.zone !== instance.zone) {
      throw new CloudError(
        `volume ${disk.id} is in ${disk.zone}, but Node ${node.metadata.name} is in ${instance.zone}; give its PersistentVolume a node affinity`,
      );
    }
    const existing = soleAttachment(disk, instance.id);
    if (existing?.state === 'attached') return existing.device;
    if (!existing) {
      const request = (): Promise<Requested> => this.#request(disk.id, instance.id, call);
      const { device, performed } = await this.#turns.take(call.signal, request);
      if (!performed) return device;
    }

    const stuck = `volume ${disk.id} is still attaching to ${instance.id}; if this lasts, detach it and use another Node`;
    return whenSettled(this.cloud, call, stuck, async () => {
      const attachment = soleAttachment(await requireDisk(this.cloud, id, call), instance.id);
      return attachment?.state === 'attached' ? attachment.device : undefined;
    });
  }

  /** Never forced, because that can corrupt a mounted file system. */
  async detach(id: string, node: CloudNode, call: Call): Promise<void> {
    const reference = referenceOf(node);
    // The ID is enough, also for an instance that EC2 no longer lists.
    const InstanceId =
      reference.kind === 'id' ? reference.id : (await this.locator.find(node, 0, call))?.id;
    const held = (disk?: Disk): Attachment | undefined =>
      disk?.attachments.find(({ instanceId }) => instanceId === InstanceId);
    const disk = await findDisk(this.cloud, id, call);
    const attachment = held(disk);
    if (!disk || !attachment) return;

    if (attachment.state !== 'detaching') {
      const before = { instance: InstanceId, device: attachment.device };
      const { performed } = await this.cloud.clients.ec2.change(
        call,
        { action: 'delete', resource: 'attachment', name: disk.id, before },
        new DetachVolumeCommand({ VolumeId: disk.id, InstanceId }),
        ['IncorrectState', 'InvalidAttachment.NotFound', VOLUME_NOT_FOUND],
      );
      if (!performed) return;
    }
    const stuck = `volume ${disk.id} is still held by ${attachment.instanceId}; unmount it there, or stop the instance`;
    await whenSettled(this.cloud, call, stuck, async () =>
      held(await findDisk(this.cloud, id, call)) ? undefined : true,
    );
  }

  async #request(VolumeId: string, InstanceId: string, call: Call): Promise<Requested> {
    const disks = await listDisks(this.cloud, { 'attachment.instance-id': InstanceId }, call);
    const taken = disks
      .flatMap(({ attachments }) => attachments)
      .map(({ device }) => device.replace(/^(\/dev\/)?(sd|xvd)/, '/dev/xvd'));

    for (const Device of DEVICES.filter((device) => !taken.includes(device))) {
      const after = { instance: InstanceId, device: Device };
      try {
        const { performed } = await this.cloud.clients.ec2.change(
          call,
          { action: 'create', resource: 'attachment', name: VolumeId, after },
          new AttachVolumeCommand({ VolumeId, InstanceId, Device }),
          // By our own request whose reply was lost, or by someone else's: the next read tells.
          ['VolumeInUse'],
        );
        return { device: Device, performed };
      } catch (error) {
        // EC2 does not list a new attachment at once.
        const isTaken = hasCode(error, 'InvalidParameterValue') && error.message.includes('in use');
        if (!isTaken) explainRefusal(error);
      }
    }
    throw new CloudError(`instance ${InstanceId} has no free device name; use another Node`);
  }
}

/** The volume's attachment to this instance. It is an error if another instance has the volume. */
function soleAttachment({ id, attachments }: Disk, instanceId: string): Attachment | undefined {
  const leaving = attachments.find(({ state }) => state === 'detaching');
  if (leaving) {
    const message = `volume ${id} is still detaching from ${leaving.instanceId}`;
    throw new RetryLaterError(message, DETACHING_RETRY_MS);
  }
  const other = attachments.find((attachment) => attachment.instanceId !== instanceId);
  if (!other) return attachments[0];
  const holder = other.instanceId || 'a resource that AWS manages';
  throw new CloudError(`volume ${id} is attached to ${holder}; detach it there first`);
}
