import { type Clock, isDeleting, isEqual, type Metrics } from '@outtree/controller-framework';
import type { VolumeAttachment } from '@outtree/controller-framework/kinds';
import { MetricFamily } from '../../../metric-family.js';
import { csiIdOf } from '../disks.js';
import { driverForSource } from '../migrated-plugins.js';
import { OPERATION_BUCKETS } from '../operation-buckets.js';
import type { Survey } from './survey.js';

export interface Tally {
  /** How many pods need the disk, for each Node that has some. */
  readonly usesByNode: ReadonlyMap<string, number>;
  /** On how many Nodes it is. */
  readonly held: number;
}

/** Counts the disks at each scrape. */
export function countVolumes(byDisk: ReadonlyMap<string, Tally>, metrics: Metrics): void {
  const total = new MetricFamily(metrics, 'attachdetach_controller').gauge(
    'total_volumes',
    'The number of attachments that pods want, and that exist.',
    ['plugin_name', 'state'],
  );
  const inUse = new MetricFamily(metrics, 'storage_count').gauge(
    'attachable_volumes_in_use',
    "The number of attachable volumes that a Node's pods use.",
    ['node', 'volume_plugin'],
  );
  metrics.beforeScrape(() => {
    for (const [diskName, { usesByNode, held }] of byDisk) {
      const driver = csiIdOf(diskName)?.driver;
      const plugin = diskName.split('/', 2).join('/') + (driver ? `:${driver}` : '');
      total.inc({ plugin_name: plugin, state: 'desired_state_of_world' }, usesByNode.size);
      total.inc({ plugin_name: plugin, state: 'actual_state_of_world' }, held);
      for (const [node, uses] of usesByNode) inUse.inc({ node, volume_plugin: plugin }, uses);
    }
  });
}

export function countForcedDetaches(metrics: Metrics): (reason: string) => void {
  const counter = metrics.counter({
    name: 'attach_detach_controller_attachdetach_controller_forced_detaches',
    help: 'Volumes that were detached while their Node reported them as mounted.',
    labelNames: ['reason'],
  });
  return (reason) => counter.inc({ reason });
}

/** Returns a listener that times each attach and detach, from the request to the driver's answer. */
export function timeOperations(
  { volumes }: Survey,
  metrics: Metrics,
  clock: Clock,
): (before: VolumeAttachment | undefined, after: VolumeAttachment | undefined) => void {
  const durations = metrics.histogram({
    name: 'storage_operation_duration_seconds',
    help: 'How long a driver took to attach or detach a volume, or to fail.',
    labelNames: ['volume_plugin', 'operation_name', 'status', 'migrated'],
    buckets: OPERATION_BUCKETS,
  });
  const began = new Map<string, number>();
  const observe = (
    { metadata, spec }: VolumeAttachment,
    operation: string,
    status: string,
  ): void => {
    const now = clock.monotonic();
    const volume = volumes.get(spec.source.persistentVolumeName ?? '');
    const isMigrated = volume ? driverForSource(volume.spec) : spec.source.inlineVolumeSpec;
    const labels = {
      volume_plugin: `kubernetes.io/csi:${spec.attacher}`,
      operation_name: operation,
      status,
      migrated: String(isMigrated !== undefined),
    };
    durations.observe(labels, (now - (began.get(metadata.name) ?? now)) / 1000);
    began.delete(metadata.name);
  };
  return (before, after) => {
    if (!after) {
      if (before) observe(before, 'volume_detach', 'success');
      return;
    }
    const { name } = after.metadata;
    const isLeaving = isDeleting(after);
    const operation = isLeaving ? 'volume_detach' : 'volume_attach';
    const errorOf = ({ status }: VolumeAttachment): unknown =>
      isLeaving ? status.detachError : status.attachError;
    if (before && isDeleting(before) !== isLeaving) began.delete(name);
    if (before && errorOf(after) && !isEqual(errorOf(before), errorOf(after)))
      observe(after, operation, 'fail-unknown');
    if (isLeaving || !after.status.attached) began.set(name, began.get(name) ?? clock.monotonic());
    else if (began.has(name)) observe(after, operation, 'success');
  };
}
