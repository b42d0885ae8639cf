import { groupBy, type Projection } from '@outtree/controller-framework';
import type { Pod, PodSpec } from '@outtree/controller-framework/kinds';
import { remembering } from '../../../views/remembering.js';

type Options = NonNullable<PodSpec['securityContext']>['seLinuxOptions'];

interface SelinuxFields {
  readonly spec: Pick<PodSpec, 'volumes'>;
  readonly hasEnded: boolean;
  readonly changePolicy: string;
  /** Each mount of a volume by a container, with the container's label if it has one. */
  readonly mounts: readonly { readonly volume: string; readonly label: string }[];
}

export type SelinuxPod = Projection<Pod, SelinuxFields>;

export function projectSelinux({ spec, status }: Pod): SelinuxFields {
  const { initContainers = [], containers, ephemeralContainers = [], securityContext } = spec;
  return {
    spec: { volumes: spec.volumes },
    hasEnded: status.phase === 'Succeeded' || status.phase === 'Failed',
    changePolicy: securityContext?.seLinuxChangePolicy ?? 'MountOption',
    mounts: [...initContainers, ...containers, ...ephemeralContainers].flatMap((container) => {
      const options = container.securityContext?.seLinuxOptions ?? securityContext?.seLinuxOptions;
      return (container.volumeMounts ?? []).map(({ name }) => ({
        volume: name,
        label: labelOf(options),
      }));
    }),
  };
}

function labelOf({ user = '', role = '', type = '', level = '' }: Options = {}): string {
  return user + role + type + level === '' ? '' : [user, role, type, level].join(':');
}

/** How one pod would have a disk mounted. */
export interface Mount {
  readonly pod: SelinuxPod;
  readonly SELinuxLabel: string;
  readonly SELinuxChangePolicy: string;
}

export interface Conflict {
  readonly property: 'SELinuxLabel' | 'SELinuxChangePolicy';
  readonly mine: Mount;
  readonly theirs: Mount;
}

/** The distinct labels that a pod's containers give one of its volumes. */
export function labelsOn(pod: SelinuxPod, volumeName: string): string[] {
  const labels =
    mountsIn(pod)
      .get(volumeName)
      ?.map(({ label }) => label) ?? [];
  return [...new Set(labels.filter(Boolean))];
}

export function isMounted(pod: SelinuxPod, volumeName: string): boolean {
  return mountsIn(pod).has(volumeName);
}

const mountsIn = remembering(({ mounts }: SelinuxPod) => groupBy(mounts, ({ volume }) => volume));

/** A pod that relabels recursively passes no label to the mount. */
export function mountBy(pod: SelinuxPod, label = '', unlabelledRelabels = false): Mount {
  const changePolicy = unlabelledRelabels && !label ? 'Recursive' : pod.changePolicy;
  return {
    pod,
    SELinuxLabel: changePolicy === 'Recursive' ? '' : label,
    SELinuxChangePolicy: changePolicy,
  };
}

/** Each conflict comes twice, once from the side of each pod. */
export function conflictsAmong(mounts: readonly Mount[]): Conflict[] {
  const byPod = [...groupBy(mounts, ({ pod }) => pod)];
  return mounts.flatMap((mine) =>
    byPod
      .flatMap(([pod, its]) => (pod === mine.pod ? [] : its))
      .flatMap((theirs) => {
        const found: Conflict[] = [];
        if (mine.SELinuxChangePolicy !== theirs.SELinuxChangePolicy)
          found.push({ property: 'SELinuxChangePolicy', mine, theirs });
        if (labelsDiffer(mine.SELinuxLabel, theirs.SELinuxLabel))
          found.push({ property: 'SELinuxLabel', mine, theirs });
        return found;
      }),
  );
}

/** A Node fills in a missing user, role or type, which may then agree. A level it makes unique. */
function labelsDiffer(a: string, b: string): boolean {
  const [mine, theirs] = [a.split(':'), b.split(':')];
  return (
    mine.slice(3).join() !== theirs.slice(3).join() ||
    mine.slice(0, 3).some((part, index) => part && theirs[index] && part !== theirs[index])
  );
}
