import {
  type Draft,
  type KubeObject,
  labelOf,
  type StringMap,
} from '@outtree/controller-framework';
import type { Pod, PodTemplateSpec, StatefulSet } from '@outtree/controller-framework/kinds';
import { MAX_INT32 } from '../../../numbers.js';
import { podFromTemplate } from '../../../pods/writes.js';
import type { PodView } from '../../../views/pods.js';
import { REVISION_LABEL } from '../revisions.js';

const POD_NAME_LABEL = 'statefulset.kubernetes.io/pod-name';
const POD_INDEX_LABEL = 'apps.kubernetes.io/pod-index';

/** A template, and the name of the ControllerRevision that holds it. */
export interface Version {
  readonly name: string;
  readonly template: PodTemplateSpec;
}

export function podName(set: StatefulSet, ordinal: number): string {
  return `${set.metadata.name}-${ordinal}`;
}

export function ordinalOf({ metadata: { name } }: KubeObject): number {
  return Number(name.slice(name.lastIndexOf('-') + 1));
}

export function isMember(set: StatefulSet, pod: KubeObject): boolean {
  const ordinal = ordinalOf(pod);
  return ordinal <= MAX_INT32 && pod.metadata.name === podName(set, Math.floor(ordinal));
}

/** The ordinals that should have a pod: from `start` up to, and without, `end`. */
export function ordinalsOf({ spec }: StatefulSet): { start: number; end: number } {
  const start = spec.ordinals?.start ?? 0;
  return { start, end: start + (spec.replicas ?? 1) };
}

export function isWanted(set: StatefulSet, ordinal: number): boolean {
  const { start, end } = ordinalsOf(set);
  return ordinal >= start && ordinal < end;
}

export function revisionOf(pod: PodView): string | undefined {
  return labelOf(pod, REVISION_LABEL);
}

export function identityLabels(set: StatefulSet, ordinal: number): StringMap {
  return { [POD_NAME_LABEL]: podName(set, ordinal), [POD_INDEX_LABEL]: String(ordinal) };
}

export function hasIdentity(pod: PodView): boolean {
  return labelOf(pod, POD_NAME_LABEL) === pod.metadata.name;
}

export function claimName(set: StatefulSet, volume: string, ordinal: number): string {
  return `${volume}-${podName(set, ordinal)}`;
}

export function claimVolumeNames({ spec }: StatefulSet): string[] {
  return (spec.volumeClaimTemplates ?? []).map(({ metadata }) => metadata?.name ?? '');
}

/** A volume of the set that an adopted pod does not take from its own claim. */
export function unmountedVolume(set: StatefulSet, pod: PodView): string | undefined {
  const mounted = new Map(
    pod.spec.volumes?.map(({ name, persistentVolumeClaim }) => [
      name,
      persistentVolumeClaim?.claimName,
    ]),
  );
  return claimVolumeNames(set).find(
    (name) => mounted.get(name) !== claimName(set, name, ordinalOf(pod)),
  );
}

export function draftPod(set: StatefulSet, ordinal: number, version: Version): Draft<Pod> {
  const { metadata, spec } = podFromTemplate(set, version.template);
  const name = podName(set, ordinal);
  const claimed = new Set(claimVolumeNames(set));
  const volumes = [
    ...[...claimed].map((volume) => ({
      name: volume,
      persistentVolumeClaim: { claimName: claimName(set, volume, ordinal) },
    })),
    ...(spec?.volumes ?? []).filter((volume) => !claimed.has(volume.name)),
  ];
  const labels = {
    ...metadata.labels,
    ...identityLabels(set, ordinal),
    [REVISION_LABEL]: version.name,
  };
  return {
    metadata: { ...metadata, name, labels },
    spec: spec && { ...spec, hostname: name, subdomain: set.spec.serviceName, volumes },
  };
}
