import type { ContainerRead, SpecRead } from './pod-message.js';
import type { PodVolume } from './volume-message.js';

/** The Secrets that a pod names outside its volumes. It runs for every pod, so it allocates little. */
export function secretsOutsideVolumes(spec: SpecRead): string[] | undefined {
  let names: Set<string> | undefined;
  const add = (name: string | undefined): void => {
    if (name) (names ??= new Set()).add(name);
  };
  const visit = ({ env, envFrom }: Pick<ContainerRead, 'env' | 'envFrom'>): void => {
    env?.forEach(({ valueFrom }) => add(valueFrom?.secretKeyRef?.name));
    envFrom?.forEach(({ secretRef }) => add(secretRef?.name));
  };
  spec.imagePullSecrets?.forEach(({ name }) => add(name));
  spec.containers.forEach(visit);
  spec.initContainers?.forEach(visit);
  spec.ephemeralContainers?.forEach(visit);
  return names && [...names];
}

export function secretsUsedBy(pod: {
  readonly spec: Pick<SpecRead, 'volumes'>;
  readonly secretsOutsideVolumes?: readonly string[];
}): string[] {
  return [...(pod.secretsOutsideVolumes ?? []), ...(pod.spec.volumes ?? []).flatMap(secretsOf)];
}

function secretsOf(volume: PodVolume): string[] {
  const { cephfs, cinder, flexVolume, iscsi, rbd, scaleIO, storageos } = volume;
  const plugin = cephfs ?? cinder ?? flexVolume ?? iscsi ?? rbd ?? scaleIO ?? storageos;
  return [
    volume.secret?.secretName,
    volume.azureFile?.secretName,
    volume.csi?.nodePublishSecretRef?.name,
    plugin?.secretRef?.name,
    ...(volume.projected?.sources ?? []).map(({ secret }) => secret?.name),
  ].filter((name) => name !== undefined);
}
