import {
  changed,
  type Controller,
  defineController,
  type Metrics,
  reconcileKeys,
} from '@outtree/controller-framework';
import {
  CSIDriver,
  PersistentVolume,
  PersistentVolumeClaim,
  Pod,
} from '@outtree/controller-framework/kinds';
import { MetricFamily } from '../../../metric-family.js';
import { DiskUsers } from '../disk-users.js';
import { csiIdOf, diskNameOfVolume, diskOf, disksOf } from '../disks.js';
import { normal, type Notice, NoticeBoard, warning } from '../notices.js';
import {
  type Conflict,
  conflictsAmong,
  isMounted,
  labelsOn,
  type Mount,
  mountBy,
  projectSelinux,
} from './conflicts.js';

export const selinuxWarning: Controller = defineController({
  name: 'selinux-warning-controller',
  summary: 'Reports pods that share a volume but could not share its SELinux mount.',
  serviceAccount: 'selinux-warning-controller',
  eventSource: 'selinux_warning',
  gates: ['SELinuxChangePolicy'],
  disabledByDefault: true,
  setup({ cache, gates, metrics }) {
    const unlabelledRelabels = gates.enabled('UnlabelledPodsRelabelRecursively');
    const pods = cache.of(Pod, { project: projectSelinux });
    const stores = { claims: cache.of(PersistentVolumeClaim), volumes: cache.of(PersistentVolume) };
    const drivers = cache.of(CSIDriver);
    const users = new DiskUsers(pods, stores.volumes);
    const board = new NoticeBoard();
    const conflictsByDisk = new Map<string, Conflict[]>();
    exportConflicts(conflictsByDisk, metrics);

    return reconcileKeys()
      .named('selinux_warning')
      .watches(
        pods,
        (pod) => disksOf(pod, stores).map(({ name }) => name),
        changed(({ hasEnded, mounts }) => [hasEnded, mounts]),
      )
      .watches(stores.claims, (claim) => users.diskOfClaim(claim))
      .watches(stores.volumes, diskNameOfVolume)
      .watches(drivers, ({ metadata }) => users.disksOfDriver(metadata.name))
      .withKey((diskName, context) => {
        const csi = csiIdOf(diskName);
        const takesLabel = !csi || drivers.get(csi.driver)?.spec.seLinuxMount;
        const mounts: Mount[] = [];
        const notices: Notice[] = [];
        for (const pod of takesLabel ? users.podsOf(diskName) : []) {
          for (const volume of pod.hasEnded ? [] : users.podVolumesOf(pod, diskName)) {
            if (!isMounted(pod, volume.name) || diskOf(pod, volume, stores)?.name !== diskName)
              continue;
            const [label, another] = labelsOn(pod, volume.name);
            const message = `Containers mount volume ${volume.name} with different SELinux labels; give them one`;
            if (another) notices.push(warning(pod, 'MultipleSELinuxLabels', message));
            else mounts.push(mountBy(pod, label, unlabelledRelabels));
          }
        }
        const conflicts = conflictsAmong(mounts);
        if (conflicts.length > 0) conflictsByDisk.set(diskName, conflicts);
        else conflictsByDisk.delete(diskName);
        return board.show(diskName, [...notices, ...conflicts.map(describe)], context);
      });
  },
});

/** Says nothing of a pod in another namespace, which the reader may not be allowed to see. */
function describe({ property, mine, theirs }: Conflict): Notice {
  const { name, namespace } = theirs.pod.metadata;
  const other =
    namespace === mine.pod.metadata.namespace
      ? `pod ${name}, which has "${theirs[property]}"`
      : 'a pod in another namespace';
  const message = `${property} "${mine[property]}" differs from that of ${other}. They share a volume, so only one can run on a Node; give both the same`;
  return normal(mine.pod, `${property}Conflict`, message);
}

function exportConflicts(byDisk: ReadonlyMap<string, Conflict[]>, metrics: Metrics): void {
  const sides = ['pod1', 'pod2'].flatMap((pod) => [
    `${pod}_namespace`,
    `${pod}_name`,
    `${pod}_value`,
  ]);
  const gauge = new MetricFamily(metrics, 'selinux_warning_controller').gauge(
    'selinux_volume_conflict',
    'Two pods that use one volume with different SELinux settings.',
    ['property', ...sides],
  );
  metrics.beforeScrape(() => {
    for (const { property, mine, theirs } of [...byDisk.values()].flat()) {
      const values = [mine, theirs].flatMap(({ pod: { metadata }, [property]: value }) => [
        metadata.namespace,
        metadata.name,
        value,
      ]);
      gauge.labels(property, ...values).set(1);
    }
  });
}
