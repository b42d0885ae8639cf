import {
  type Cache,
  changed,
  compareText,
  groupBy,
  type Index,
  type KeyLoopBuilder,
  type KubeObject,
  type Store,
} from '@outtree/controller-framework';
import {
  CSIDriver,
  CSINode,
  PersistentVolume,
  PersistentVolumeClaim,
  Pod,
  VolumeAttachment,
} from '@outtree/controller-framework/kinds';
import { canonicalUniqueName, CSI_DRIVER, nodeMigrationState } from '@outtree/csi-migration';
import {
  isNodeReady,
  isTaintedOutOfService,
  nodesIn,
  type NodeView,
} from '../../../views/nodes.js';
import { byNodeName, podsIn, type PodView } from '../../../views/pods.js';
import { claimKeysOf, claimRefKey } from '../claims.js';
import { DiskUsers } from '../disk-users.js';
import {
  attachmentName,
  csiIdOf,
  diskNameOf,
  diskNameOfVolume,
  diskOf,
  disksOf,
  inlineDiskNamesOf,
} from '../disks.js';
import { driverForSource } from '../migrated-plugins.js';
import { hasStopped } from '../unused.js';
import { isManaged, type Site, type Use } from './decision.js';
import { relistedDisks } from './node-lists.js';

export function needsVolumes(pod: PodView): boolean {
  return Boolean(pod.spec.nodeName) && !hasStopped(pod);
}

function mayAwaitDisk(pod: Pod): boolean {
  return Boolean(pod.spec.nodeName) && claimKeysOf(pod).length + inlineDiskNamesOf(pod).length > 0;
}

function listedDisks({ status }: NodeView): string[] {
  return status.volumesAttached?.map(({ name }) => canonicalUniqueName(name)) ?? [];
}

/** The name of its PersistentVolume, or of its inline disk. Only the latter has a slash. */
function sourceOf({ spec: { source } }: VolumeAttachment): string | undefined {
  return source.persistentVolumeName ?? diskNameOf(source.inlineVolumeSpec ?? {});
}

const nodeOf = ({ spec }: VolumeAttachment): string => spec.nodeName;

/** Reads from the cache where a disk is and where it is wanted. It remembers nothing. */
export class Survey {
  readonly volumes: Store<PersistentVolume>;
  readonly claims: Store<PersistentVolumeClaim>;
  readonly pods: Store<PodView>;
  readonly #nodes: Store<NodeView>;
  readonly attachments: Store<VolumeAttachment>;
  readonly #drivers: Store<CSIDriver>;
  readonly #csiNodes: Store<CSINode>;
  readonly #users: DiskUsers<PodView>;
  readonly #nodesByDisk: Index<NodeView>;
  readonly #attachmentsBySource: Index<VolumeAttachment>;

  constructor(cache: Cache) {
    this.volumes = cache.of(PersistentVolume);
    this.claims = cache.of(PersistentVolumeClaim);
    this.pods = podsIn(cache);
    this.#nodes = nodesIn(cache);
    this.attachments = cache.of(VolumeAttachment);
    this.#drivers = cache.of(CSIDriver);
    this.#csiNodes = cache.of(CSINode);
    this.#users = new DiskUsers(this.pods, this.volumes);
    this.#nodesByDisk = this.#nodes.index(listedDisks);
    this.#attachmentsBySource = this.attachments.index(sourceOf);
  }

  /** Makes the loop run, by disk name, for every change that can matter. */
  watchedBy(loop: KeyLoopBuilder): KeyLoopBuilder {
    const podsByNode = this.pods.index(byNodeName);
    const attachmentsByNode = this.attachments.index(nodeOf);
    const disksOn = (name: string): string[] => [
      ...podsByNode.get(name).flatMap((pod) => this.#disksOfPod(pod)),
      ...attachmentsByNode.get(name).flatMap((each) => this.#disksOfAttachment(each)),
    ];
    return loop
      .watches(this.pods, (pod) => this.#disksOfPod(pod), changed(needsVolumes))
      .watches(this.claims, (claim) => this.#users.diskOfClaim(claim))
      .watches(this.volumes, diskNameOfVolume)
      .watches(this.attachments, (attachment) => this.#disksOfAttachment(attachment))
      .watches(this.#drivers, ({ metadata }) => this.#users.disksOfDriver(metadata.name))
      .watches(
        this.#csiNodes,
        ({ metadata }) => disksOn(metadata.name),
        changed(nodeMigrationState),
      )
      .onChange(this.#nodes, (before, after, queue) => {
        for (const diskName of relistedDisks(before, after)) queue.add(diskName);
      })
      .watches(
        this.#nodes,
        (node) => [...listedDisks(node), ...disksOn(node.metadata.name)],
        changed((node) => [isManaged(node), isNodeReady(node), isTaintedOutOfService(node)]),
      );
  }

  /** Lets `explain` find the disks of each kind of object. */
  explainedBy(loop: KeyLoopBuilder): KeyLoopBuilder {
    return loop
      .explains({ kind: Pod, when: mayAwaitDisk, keysOf: (pod) => this.#disksOfPod(pod) })
      .explains({
        kind: PersistentVolumeClaim,
        when: ({ spec }) => Boolean(spec.volumeName),
        keysOf: (claim) => this.#users.diskOfClaim(claim),
      })
      .explains({ kind: PersistentVolume, keysOf: diskNameOfVolume })
      .explains({ kind: VolumeAttachment, keysOf: (each) => this.#disksOfAttachment(each) });
  }

  volumesAndClaimsOf(diskName: string): KubeObject[] {
    const volumes = this.#users.volumesOf(diskName);
    return [
      ...volumes,
      ...volumes.flatMap((each) => this.claims.get(claimRefKey(each) ?? '') ?? []),
    ];
  }

  sitesOf(diskName: string): Omit<Site, 'unwantedMs'>[] {
    const csi = csiIdOf(diskName);
    // Such as a FlexVolume that upstream attached.
    if (!csi && !/^kubernetes\.io\/(iscsi|fc)\//.test(diskName)) return [];
    const uses = groupBy(this.#usesOf(diskName), ({ pod }) => pod.spec.nodeName ?? '');
    const sources = [
      diskName,
      ...this.#users.volumesOf(diskName).map(({ metadata }) => metadata.name),
    ];
    const nodeNames = new Set([
      ...uses.keys(),
      ...this.#nodesByDisk.get(diskName).map(({ metadata }) => metadata.name),
      ...sources.flatMap((source) => this.#attachmentsBySource.get(source).map(nodeOf)),
    ]);
    const sites = [...nodeNames].map((nodeName) => ({
      nodeName,
      node: this.#nodes.get(nodeName),
      isMigrated: nodeMigrationState(this.#csiNodes.get(nodeName)) === 'migrated',
      attachment: csi && this.attachments.get(attachmentName(csi, nodeName)),
      uses: uses.get(nodeName) ?? [],
    }));
    return sites.some(({ attachment }) => attachment && this.#isForeign(attachment)) ? [] : sites;
  }

  #usesOf(diskName: string): Use[] {
    const driver = this.#drivers.get(csiIdOf(diskName)?.driver ?? '');
    if (driver?.spec.attachRequired === false) return [];
    return this.#users
      .podsOf(diskName)
      .filter(needsVolumes)
      .sort((a, b) => compareText(a.metadata.creationTimestamp, b.metadata.creationTimestamp))
      .flatMap((pod) => {
        const disk = this.#users
          .podVolumesOf(pod, diskName)
          .map((volume) => diskOf(pod, volume, this))
          .find((each) => each?.name === diskName);
        return disk ? { pod, disk } : [];
      });
  }

  /** Upstream made it for another cloud's in-tree volume, whose users we cannot find. */
  #isForeign({ spec: { source, attacher } }: VolumeAttachment): boolean {
    if (attacher === CSI_DRIVER) return false;
    const volume = this.volumes.get(source.persistentVolumeName ?? '');
    return volume ? driverForSource(volume.spec) !== undefined : 'inlineVolumeSpec' in source;
  }

  #disksOfPod(pod: PodView | Pod): string[] {
    return pod.spec.nodeName ? disksOf(pod, this).map(({ name }) => name) : [];
  }

  #disksOfAttachment({ spec: { source, nodeName } }: VolumeAttachment): string[] {
    const name = source.inlineVolumeSpec
      ? diskNameOf(source.inlineVolumeSpec)
      : this.#users.diskOfVolumeNamed(source.persistentVolumeName);
    if (name) return [name];
    const node = this.#nodes.get(nodeName);
    return node ? listedDisks(node) : [];
  }
}
