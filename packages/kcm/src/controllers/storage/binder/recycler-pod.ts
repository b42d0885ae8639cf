import {
  type Draft,
  flag,
  isRecord,
  UsageError,
  type ValuesOf,
} from '@outtree/controller-framework';
import { readYamlMapping } from '@outtree/controller-framework/component';
import type { PersistentVolume, Pod, PodSpec } from '@outtree/controller-framework/kinds';
import { storageIn } from '../claims.js';

export const recyclerFlags = {
  'pv-recycler-pod-template-filepath-nfs': flag.string(
    '',
    'A file with the pod that empties an NFS volume. Its first volume is replaced.',
  ),
  'pv-recycler-minimum-timeout-nfs': flag.integer(300, 'The least seconds that such a pod gets.'),
  'pv-recycler-increment-timeout-nfs': flag.integer(30, 'The seconds that it gets for each GiB.'),
  'pv-recycler-pod-template-filepath-hostpath': flag.string(
    '',
    'A file with the pod that empties a hostPath volume, in a cluster of one Node.',
  ),
  'pv-recycler-minimum-timeout-hostpath': flag.integer(
    60,
    'The least seconds that such a pod gets.',
  ),
  'pv-recycler-timeout-increment-hostpath': flag.integer(
    30,
    'The seconds that it gets for each GiB.',
  ),
};

export const RECYCLER_PREFIX = 'recycler-for-';
/** Names the release that a pod cleans up after, so that an old success counts for nothing. */
export const RECYCLES = 'outtree.io/recycles';

type Template = Draft<Pod> & { readonly spec: PodSpec };
export type RecyclerPod = Template & { metadata: { name: string; namespace: string } };
export type RecyclerPods = (volume: PersistentVolume) => RecyclerPod;

const GIB = 2n ** 30n;
const DEFAULT_TEMPLATE: Template = {
  metadata: {},
  spec: {
    restartPolicy: 'Never',
    volumes: [{ name: 'vol' }],
    containers: [
      {
        name: 'pv-recycler',
        image: 'registry.k8s.io/build-image/debian-base:bookworm-v1.0.6',
        command: ['/bin/sh'],
        args: ['-c', 'find /scrub -mindepth 1 -delete && [ -z "$(ls -A /scrub)" ]'],
        volumeMounts: [{ name: 'vol', mountPath: '/scrub' }],
      },
    ],
  },
};

export function releaseOf({ metadata, spec }: PersistentVolume): string {
  return `${metadata.uid}/${spec.claimRef?.uid ?? ''}`;
}

/** Reads the templates, and returns what makes the pod for an NFS or hostPath volume. */
export function recyclerPods(flags: ValuesOf<typeof recyclerFlags>): RecyclerPods {
  const templateOf = (name: keyof typeof flags & `${string}filepath${string}`): Template =>
    flags[name] ? readTemplate(name, flags[name]) : DEFAULT_TEMPLATE;
  const forNfs = {
    template: templateOf('pv-recycler-pod-template-filepath-nfs'),
    least: flags['pv-recycler-minimum-timeout-nfs'],
    perGib: flags['pv-recycler-increment-timeout-nfs'],
  };
  const forHostPath = {
    template: templateOf('pv-recycler-pod-template-filepath-hostpath'),
    least: flags['pv-recycler-minimum-timeout-hostpath'],
    perGib: flags['pv-recycler-timeout-increment-hostpath'],
  };
  return (volume) => {
    const { nfs, hostPath, capacity } = volume.spec;
    const { template, least, perGib } = nfs ? forNfs : forHostPath;
    const { namespace = 'default', labels, annotations } = template.metadata;
    const [first, ...others] = template.spec.volumes ?? [];
    const source = nfs
      ? { nfs: { server: nfs.server, path: nfs.path } }
      : { hostPath: { path: hostPath?.path ?? '' } };
    return {
      metadata: {
        name: RECYCLER_PREFIX + volume.metadata.name,
        namespace,
        labels,
        annotations: { ...annotations, [RECYCLES]: releaseOf(volume) },
      },
      spec: {
        ...template.spec,
        activeDeadlineSeconds: Math.max(least, perGib * Number(storageIn(capacity).units / GIB)),
        volumes: [{ name: first?.name ?? '', ...source }, ...others],
      },
    };
  };
}

function readTemplate(flagName: string, path: string): Template {
  const pod: unknown = readYamlMapping(flagName, path, 'core').document?.toJS();
  const refuse = (problem: string): UsageError =>
    new UsageError(`--${flagName}: ${path}: ${problem}`);
  if (!isRecord(pod) || (pod.kind ?? 'Pod') !== 'Pod' || !isRecord(pod.spec))
    throw refuse('expected a Pod with a spec');
  for (const field of ['volumes', 'containers']) {
    const list = pod.spec[field];
    if (!Array.isArray(list) || !isRecord(list[0]))
      throw refuse(`spec.${field} must list at least one`);
  }
  return { metadata: isRecord(pod.metadata) ? pod.metadata : {}, spec: pod.spec as PodSpec };
}
