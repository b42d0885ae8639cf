import { annotationOf, compareText, isDeleting } from '@outtree/controller-framework';
import type { VolumeAttachment } from '@outtree/controller-framework/kinds';
import { isNodeReady, isTaintedOutOfService, type NodeView } from '../../../views/nodes.js';
import type { PodView } from '../../../views/pods.js';
import { csiIdOf, type Disk } from '../disks.js';
import { listsOf } from './node-lists.js';

const MANAGED = 'volumes.kubernetes.io/controller-managed-attach-detach';
export const UNMOUNT_TIMEOUT_MS = 6 * 60_000;

export interface Use {
  readonly pod: PodView;
  readonly disk: Disk;
}

/** All that is known of one disk on one Node. */
export interface Site {
  readonly nodeName: string;
  /** Absent once the Node is deleted. */
  readonly node?: NodeView;
  /** Whether its kubelet mounts in-tree EBS volumes through the CSI driver. */
  readonly isMigrated: boolean;
  readonly attachment?: VolumeAttachment;
  /** The pods there that need the disk, oldest first. */
  readonly uses: readonly Use[];
  /** For how long no pod there has needed it. */
  readonly unwantedMs: number;
}

export interface Policy {
  readonly mayForceDetach: boolean;
  /** Whether a Node's list is corrected when a needed attachment turns out to be missing. */
  readonly verifies: boolean;
}

/**
 * - `attach`, `detach`: create or delete the VolumeAttachment. The Node's entry goes first.
 * - `list`, `unlist`: add or remove the entry in the Node's `volumesAttached`.
 * - `blocked`: another Node has the disk.
 * - `mounted`: no pod needs it, but the kubelet has not let go.
 * - `stranded`: it was attached in-tree, so only the cloud can release it.
 */
export type Step =
  'none' | 'attach' | 'list' | 'unlist' | 'detach' | 'blocked' | 'mounted' | 'stranded';

export function isManaged(node: NodeView): boolean {
  return annotationOf(node, MANAGED) !== undefined;
}

/** The names, in-tree or CSI, under which the Node lists the disk as attached. */
function entriesOf(diskName: string, node: NodeView | undefined): readonly string[] {
  return listsOf(node).attached.get(diskName) ?? [];
}

export function mountsOf(diskName: string, node: NodeView): readonly string[] {
  return listsOf(node).inUse.get(diskName) ?? [];
}

/** An attachment that failed or is on its way out may still hold the disk. */
export function holds(diskName: string, { attachment, node }: Site): boolean {
  return attachment !== undefined || entriesOf(diskName, node).length > 0;
}

/** What to do with one disk on each Node that has or wants it. */
export function decide(diskName: string, sites: readonly Site[], policy: Policy): Map<Site, Step> {
  const isSingleNode = sites.some(({ uses }) => uses.some(({ disk }) => !disk.isMultiNode));
  const holders = new Set(sites.filter((site) => holds(diskName, site)));
  const steps = new Map<Site, Step>();
  for (const site of sites.toSorted(byOldestPod)) {
    let step = stepFor(diskName, site, policy);
    const takesDisk = step === 'attach' || (step === 'list' && !site.attachment);
    if (takesDisk && isSingleNode && [...holders].some((holder) => holder !== site))
      step = 'blocked';
    else if (takesDisk) holders.add(site);
    steps.set(site, step);
  }
  return steps;
}

export function stepFor(diskName: string, site: Site, policy: Policy): Step {
  if (site.node && !isManaged(site.node)) return 'none';
  return site.uses.length > 0 ? keep(diskName, site, policy) : release(diskName, site, policy);
}

function keep(diskName: string, site: Site, { verifies }: Policy): Step {
  const { node, attachment, isMigrated } = site;
  // The machine may still run and register again. If not, pod GC deletes its pods.
  if (!node) return 'none';
  const entries = entriesOf(diskName, node);
  const isListed = entries.includes(diskName);
  if (!csiIdOf(diskName)) return isListed ? 'none' : 'list';

  const isMountedInTree = mountsOf(diskName, node).some((name) => name !== diskName);
  if (entries.length > 0 && !isListed && (isMountedInTree || !isMigrated)) return 'none';
  if (attachment?.status.attached && !isDeleting(attachment)) return isListed ? 'none' : 'list';
  if (isListed && !verifies) return 'none';
  if (!attachment) return 'attach';
  return isListed ? 'unlist' : 'none';
}

function release(diskName: string, site: Site, { mayForceDetach }: Policy): Step {
  const { node, attachment, unwantedMs } = site;
  const entries = entriesOf(diskName, node);
  if (entries.length === 0 && (!attachment || isDeleting(attachment))) return 'none';
  if (node && mountsOf(diskName, node).length > 0 && !isTaintedOutOfService(node)) {
    const isForced = mayForceDetach && !isNodeReady(node) && unwantedMs >= UNMOUNT_TIMEOUT_MS;
    if (!isForced) return 'mounted';
  }
  return !attachment && entries.some((name) => name !== diskName) ? 'stranded' : 'detach';
}

function byOldestPod(a: Site, b: Site): number {
  const since = ({ uses }: Site): string => uses[0]?.pod.metadata.creationTimestamp ?? '';
  return compareText(since(a), since(b)) || compareText(a.nodeName, b.nodeName);
}
