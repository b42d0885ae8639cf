import {
  type Client,
  type Clock,
  ignoring,
  isDeleting,
  isNotFound,
  keyOf,
  UsageError,
} from '@outtree/controller-framework';
import {
  Node,
  PersistentVolume,
  PersistentVolumeClaim,
  Pod,
  VolumeAttachment,
} from '@outtree/controller-framework/kinds';
import { isMigratableVolume } from '@outtree/csi-migration';
import { handleOf } from './conversion-target.js';
import type { VolumeManifest } from './native.js';
import { holdsDisk, needsClaim } from './volume-users.js';

const POLL_MS = 200;

export interface Tools {
  readonly client: Client;
  readonly clock: Clock;
  readonly signal: AbortSignal;
  readonly timeoutMs: number;
  readonly report: (step: string) => void;
}

export function claimNameOf({ spec }: VolumeManifest): { namespace: string; name: string } {
  return { namespace: spec.claimRef?.namespace ?? '', name: spec.claimRef?.name ?? '' };
}

/** Names something in the cluster that uses the volume, or is about to. */
export async function userOf(client: Client, volume: VolumeManifest): Promise<string | undefined> {
  const { namespace, name } = claimNameOf(volume);
  const pod = (await client.list(Pod, { namespace })).find((each) => needsClaim(each, name));
  if (pod) return `pod ${keyOf(pod)}`;
  const attachment = (await client.list(VolumeAttachment)).find(
    ({ spec }) => spec.source.persistentVolumeName === volume.metadata.name,
  );
  if (attachment) return `Node ${attachment.spec.nodeName}`;
  const node = (await client.list(Node)).find((each) => holdsDisk(each, handleOf(volume)));
  return node && `Node ${keyOf(node)}`;
}

/**
 * Puts `target` in the place of the volume of its name, from wherever an earlier run stopped. The
 * claim is never written to, and the policy is Retain for as long as the two are not bound.
 */
export async function replaceVolume(
  live: PersistentVolume | undefined,
  target: VolumeManifest,
  tools: Tools,
): Promise<void> {
  const { client, report } = tools;
  const isInPlace =
    live && !isDeleting(live) && isMigratableVolume(live) === isMigratableVolume(target);
  if (live && !isInPlace) await removeVolume(live, tools);
  if (!isInPlace) {
    const spec = { ...target.spec, persistentVolumeReclaimPolicy: 'Retain' };
    await client.create(PersistentVolume, { ...target, spec });
    report('Created the new PersistentVolume');
  }
  const bound = await untilBound(target, tools);
  report('The claim is Bound');
  await setPolicy(bound, target.spec.persistentVolumeReclaimPolicy, tools);
}

async function removeVolume(live: PersistentVolume, tools: Tools): Promise<void> {
  const { client, report } = tools;
  const retained = await setPolicy(live, 'Retain', tools);
  if (!isDeleting(retained))
    await client
      .because('VolumeReplaced')
      .delete(PersistentVolume, retained, { ifUnchanged: true });
  // Its finalizers would hold it for as long as it is bound. The new volume has them again.
  await client
    .patch(PersistentVolume, retained, { metadata: { finalizers: null } })
    .catch(ignoring(isNotFound));
  report('Removed the old PersistentVolume');
}

async function setPolicy(
  volume: PersistentVolume,
  persistentVolumeReclaimPolicy: string | undefined,
  { client, report }: Tools,
): Promise<PersistentVolume> {
  if (volume.spec.persistentVolumeReclaimPolicy === persistentVolumeReclaimPolicy) return volume;
  const patch = { spec: { persistentVolumeReclaimPolicy } };
  const saved = await client.patch(PersistentVolume, volume, patch, { ifUnchanged: true });
  report(`Set the reclaim policy to ${persistentVolumeReclaimPolicy ?? 'Retain'}`);
  return saved;
}

async function untilBound(
  target: VolumeManifest,
  { client, clock, signal, timeoutMs }: Tools,
): Promise<PersistentVolume> {
  const claimName = claimNameOf(target);
  const deadline = clock.monotonic() + timeoutMs;
  for (;;) {
    const volume = await client.get(PersistentVolume, { name: target.metadata.name ?? '' });
    const claim = await client.get(PersistentVolumeClaim, claimName);
    if (!claim || isDeleting(claim) || claim.metadata.uid !== target.spec.claimRef?.uid) {
      throw new UsageError(
        `claim ${keyOf(claimName)} was deleted meanwhile; the EBS volume is kept, with the policy Retain`,
      );
    }
    if (volume?.status.phase === 'Bound' && claim.status.phase === 'Bound') return volume;
    if (clock.monotonic() > deadline) {
      throw new UsageError(
        `claim ${keyOf(claimName)} is not Bound yet; check that the controller manager runs, and run this again`,
      );
    }
    await clock.sleep(POLL_MS, signal);
  }
}
