import {
  type Client,
  type Context,
  isConflict,
  isDeleting,
  isEqual,
} from '@outtree/controller-framework';
import { Node, VolumeAttachment } from '@outtree/controller-framework/kinds';
import { canonicalUniqueName } from '@outtree/csi-migration';
import { isTaintedOutOfService, type NodeView } from '../../../views/nodes.js';
import { attachmentName, csiIdOf } from '../disks.js';
import { mountsOf, type Policy, type Site, type Step, stepFor } from './decision.js';

const LIST_ATTEMPTS = 5;

export async function carryOut(
  diskName: string,
  site: Site,
  step: Step,
  policy: Policy,
  { client, events, log }: Context,
  countForced: (reason: string) => void,
): Promise<void> {
  const { nodeName, node, attachment, uses } = site;
  const isAnyNameOfDisk: Matcher = (name) => canonicalUniqueName(name) === diskName;
  if (step === 'detach') {
    // The kubelet reports a mount before it makes one, so a fresh Node settles the matter.
    const live = await client.get(Node, { name: nodeName });
    if (stepFor(diskName, { ...site, node: live }, policy) !== 'detach') return;
    const isMounted = live && mountsOf(diskName, live).length > 0;
    const reason = isMounted ? 'ForcedDetach' : 'VolumeUnused';
    const unlist = async (): Promise<void> => {
      if (live) await writeList(client.because(reason), live, isAnyNameOfDisk);
    };
    if (!attachment || isDeleting(attachment)) await unlist();
    else await client.because(reason).delete(VolumeAttachment, attachment, { prepare: unlist });
    if (isMounted) countForced(isTaintedOutOfService(live) ? 'out-of-service' : 'timeout');
    log.info('Detaching volume', { node: nodeName });
    return;
  }
  if (!node) return;
  if (step === 'unlist' || step === 'attach')
    await editList(client.because('VolumeDetached'), node, (name) => name === diskName);

  const [csi, first] = [csiIdOf(diskName), uses[0]];
  if (step === 'attach' && csi && first) {
    await client.because('VolumeWanted', first.pod).create(VolumeAttachment, {
      metadata: { name: attachmentName(csi, nodeName) },
      spec: { attacher: csi.driver, nodeName, source: first.disk.source },
    });
  }
  if (step === 'list') {
    await editList(client.because('VolumeAttached'), node, isAnyNameOfDisk, diskName);
    for (const { pod, disk } of uses)
      events.normal(pod, 'SuccessfulAttachVolume', `Volume ${disk.title} is attached`);
  }
}

type Matcher = (name: string) => boolean;

/** The list can only be replaced whole, and a Node's other disks and its kubelet write too. */
async function editList(
  client: Client,
  cached: NodeView,
  isRemoved: Matcher,
  added?: string,
): Promise<void> {
  let node: NodeView | undefined = cached;
  for (let attempt = 1; node; attempt++) {
    try {
      await writeList(client, node, isRemoved, added);
      return;
    } catch (error) {
      if (!isConflict(error) || attempt === LIST_ATTEMPTS) throw error;
      node = await client.get(Node, cached.metadata);
    }
  }
}

async function writeList(
  client: Client,
  node: NodeView,
  isRemoved: Matcher,
  added?: string,
): Promise<void> {
  const before = node.status.volumesAttached ?? [];
  const kept = before.filter(({ name }) => !isRemoved(name));
  const volumesAttached = added ? [...kept, { name: added, devicePath: '' }] : kept;
  if (isEqual(before, volumesAttached)) return;
  const options = { subresource: 'status', ifUnchanged: true };
  await client.patch(Node, node, { status: { volumesAttached } }, options);
}
