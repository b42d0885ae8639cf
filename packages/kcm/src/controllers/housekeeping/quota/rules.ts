import type { FeatureGates } from '@outtree/controller-framework';

/** How the release charges. The API server's admission does the same, and the two must agree. */
export interface Rules {
  /** Whether a container's status counts beside its spec, as during a resize. */
  readonly resizes: boolean;
  readonly resizesInitContainers: boolean;
  /** Whether spec and status are compared as the pod's totals, and not for each container. */
  readonly resizesByPod: boolean;
  readonly podLevel: boolean;
  readonly ignoresEmptyPodLevel: boolean;
  readonly keepsGrownStorage: boolean;
  readonly attributesClasses: boolean;
  /** Whether a pod's request for a class of devices is charged. */
  readonly deviceClasses: boolean;
  /** Whether ResourceClaims are charged to their classes' extended resources. */
  readonly extendedClaims: boolean;
}

export function rulesOf(gates: Pick<FeatureGates, 'enabled'>): Rules {
  const deviceClasses = gates.enabled('QuotaByDeviceClass');
  return {
    resizes: gates.enabled('InPlacePodVerticalScaling'),
    resizesInitContainers: gates.enabled('InPlacePodVerticalScalingInitContainers'),
    resizesByPod: gates.enabled('QuotaChargesResizeByPod'),
    podLevel: gates.enabled('PodLevelResources'),
    ignoresEmptyPodLevel: gates.enabled('PodLevelResourcesFixKubeletQOSClass'),
    keepsGrownStorage: gates.enabled('RecoverVolumeExpansionFailure'),
    attributesClasses: gates.enabled('VolumeAttributesClass'),
    deviceClasses,
    extendedClaims: deviceClasses && gates.enabled('DRAExtendedResource'),
  };
}
