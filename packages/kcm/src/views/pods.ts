import {
  type Cache,
  isConditionTrue,
  isDeleting,
  type Projection,
  type Store,
} from '@outtree/controller-framework';
import { Pod } from '@outtree/controller-framework/kinds';
import { reading } from '@outtree/controller-framework/protobuf';
import {
  type ContainerRead,
  type ContainerStatusRead,
  podMessage,
  type PodRead,
  type SpecRead,
} from './pod-message.js';
import { secretsOutsideVolumes } from './pod-secrets.js';
import type { PodVolume } from './volume-message.js';

export type ContainerView = Pick<ContainerRead, 'name' | 'ports' | 'resources' | 'restartPolicy'>;
export type ContainerStatusView = Pick<
  ContainerStatusRead,
  'name' | 'restartCount' | 'resources' | 'allocatedResources'
> & {
  readonly running?: boolean;
  readonly terminated?: { readonly exitCode: number; readonly finishedAt?: string };
};

interface PodFields {
  readonly secretsOutsideVolumes?: readonly string[];
  readonly spec: Pick<
    SpecRead,
    | 'activeDeadlineSeconds'
    | 'affinity'
    | 'hostname'
    | 'nodeName'
    | 'overhead'
    | 'priorityClassName'
    | 'resourceClaims'
    | 'resources'
    | 'subdomain'
    | 'tolerations'
    | 'volumes'
  > & {
    readonly containers: readonly ContainerView[];
    readonly initContainers?: readonly ContainerView[];
  };
  readonly status: Pick<
    PodRead['status'],
    'conditions' | 'phase' | 'podIPs' | 'reason' | 'resourceClaimStatuses' | 'startTime'
  > & {
    readonly containerStatuses?: readonly ContainerStatusView[];
    readonly initContainerStatuses?: readonly ContainerStatusView[];
  };
}

/** What kcm keeps of a Pod. Pods are most of its memory, so add a field only when it is read. */
export type PodView = Projection<Pod, PodFields>;

export const projectPod = reading(podMessage, fieldsOf);

function fieldsOf({ spec, status }: PodRead): PodFields {
  return {
    secretsOutsideVolumes: secretsOutsideVolumes(spec),
    spec: {
      activeDeadlineSeconds: spec.activeDeadlineSeconds,
      affinity: spec.affinity,
      containers: spec.containers.map(projectContainer),
      hostname: spec.hostname,
      initContainers: spec.initContainers?.map(projectContainer),
      nodeName: spec.nodeName,
      overhead: spec.overhead,
      priorityClassName: spec.priorityClassName,
      resourceClaims: spec.resourceClaims,
      resources: spec.resources,
      subdomain: spec.subdomain,
      tolerations: spec.tolerations,
      volumes: spec.volumes?.filter(isOfInterest),
    },
    status: {
      conditions: status.conditions,
      containerStatuses: status.containerStatuses?.map(projectContainerStatus),
      initContainerStatuses: status.initContainerStatuses?.map(projectContainerStatus),
      phase: status.phase,
      podIPs: status.podIPs,
      reason: status.reason,
      resourceClaimStatuses: status.resourceClaimStatuses,
      startTime: status.startTime,
    },
  };
}

/** Every pod has a large projected volume for its token, which no controller reads. */
function isOfInterest({ projected, configMap, downwardAPI, emptyDir }: PodVolume): boolean {
  return projected
    ? (projected.sources?.some(({ secret }) => secret) ?? false)
    : !(configMap ?? downwardAPI ?? emptyDir);
}

function projectContainer({ name, ports, resources, restartPolicy }: ContainerRead): ContainerView {
  return { name, ports, resources, restartPolicy };
}

function projectContainerStatus({
  name,
  restartCount,
  resources,
  allocatedResources,
  state,
}: ContainerStatusRead): ContainerStatusView {
  const ended = state?.terminated;
  return {
    name,
    restartCount,
    resources,
    running: state?.running && true,
    allocatedResources,
    terminated: ended && { exitCode: ended.exitCode, finishedAt: ended.finishedAt },
  };
}

/** The one store of Pods that all controllers share. */
export function podsIn(cache: Cache): Store<PodView> {
  return cache.of(Pod, { project: projectPod });
}

/** For `pods.index`. */
export function byNodeName(pod: PodView): string | undefined {
  return pod.spec.nodeName;
}

export function isPodReady(pod: PodView): boolean {
  return isConditionTrue(pod.status.conditions, 'Ready');
}

export function isPodFinished({ status }: PodView): boolean {
  return status.phase === 'Succeeded' || status.phase === 'Failed';
}

export function isPodActive(pod: PodView): boolean {
  return !isPodFinished(pod) && !isDeleting(pod);
}

/** The ordinary containers and then the sidecars, which all run for as long as the pod. */
export function lastingContainersOf({ spec }: PodView): ContainerView[] {
  const sidecars = spec.initContainers?.filter((each) => each.restartPolicy === 'Always') ?? [];
  return [...spec.containers, ...sidecars];
}

/** Of the ordinary and the init containers. */
export function containerStatusesOf({ status }: PodView): ContainerStatusView[] {
  return [...(status.containerStatuses ?? []), ...(status.initContainerStatuses ?? [])];
}
