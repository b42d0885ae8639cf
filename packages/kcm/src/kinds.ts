// The kinds whose API version depends on the release. Each object's `apiVersion` says which it has.
import { defineKind, type Kind, type KubeObject } from '@outtree/controller-framework';
import * as released from '@outtree/controller-framework/kinds';

/** `versions` has the best first. */
function servedAs<T extends KubeObject>(kind: Kind, versions: readonly string[]): Kind<T> {
  const apiVersions = versions.map((version) => `${kind.group}/${version}`);
  return defineKind({ ...kind, apiVersion: apiVersions[0] ?? kind.apiVersion, apiVersions });
}

/** The kind in just this object's version, for a write that copies a part of the object. */
export function inVersionOf<T extends KubeObject>(
  kind: Kind<T>,
  { apiVersion }: KubeObject,
): Kind<T> {
  return { ...kind, apiVersion, apiVersions: undefined };
}

export interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason?: string;
  readonly message?: string;
  readonly observedGeneration?: number;
  readonly lastTransitionTime?: string;
}

const DEVICE_VERSIONS = ['v1', 'v1beta2', 'v1beta1', 'v1alpha3'];

export type DeviceClass = released.DeviceClass;
export const DeviceClass = servedAs<DeviceClass>(released.DeviceClass, DEVICE_VERSIONS);

/** Read its requests through `devices/shapes.ts`. */
export type ResourceClaim = released.ResourceClaim;
export const ResourceClaim = servedAs<ResourceClaim>(released.ResourceClaim, DEVICE_VERSIONS);

export type ResourceClaimTemplate = released.ResourceClaimTemplate;
export const ResourceClaimTemplate = servedAs<ResourceClaimTemplate>(
  released.ResourceClaimTemplate,
  DEVICE_VERSIONS,
);

/** Read its devices through `devices/shapes.ts`. */
export type ResourceSlice = released.ResourceSlice;
export const ResourceSlice = servedAs<ResourceSlice>(released.ResourceSlice, DEVICE_VERSIONS);

export type DeviceTaintRule = released.DeviceTaintRule & {
  readonly status?: { readonly conditions?: readonly Condition[] };
};
export const DeviceTaintRule = servedAs<DeviceTaintRule>(released.DeviceTaintRule, [
  'v1',
  'v1beta2',
  'v1alpha3',
]);

export type VolumeAttributesClass = released.VolumeAttributesClass;
export const VolumeAttributesClass = servedAs<VolumeAttributesClass>(
  released.VolumeAttributesClass,
  ['v1', 'v1beta1'],
);

export type ServiceCIDR = released.ServiceCIDR;
export const ServiceCIDR = servedAs<ServiceCIDR>(released.ServiceCIDR, ['v1', 'v1beta1']);

export type IPAddress = released.IPAddress;
export const IPAddress = servedAs<IPAddress>(released.IPAddress, ['v1', 'v1beta1']);

const ALL_STAGES = ['v1', 'v1beta1', 'v1alpha1'];

export type ClusterTrustBundle = released.ClusterTrustBundle;
export const ClusterTrustBundle = servedAs<ClusterTrustBundle>(
  released.ClusterTrustBundle,
  ALL_STAGES,
);

export type PodCertificateRequest = released.PodCertificateRequest;
export const PodCertificateRequest = servedAs<PodCertificateRequest>(
  released.PodCertificateRequest,
  ALL_STAGES,
);

/** Only v1alpha1 has a version in `spec.resource`, and `lastUpdateTime` in its conditions. */
export type StorageVersionMigration = Omit<released.StorageVersionMigration, 'status'> & {
  readonly status?: {
    readonly resourceVersion?: string;
    readonly conditions?: readonly (Condition & { readonly lastUpdateTime?: string })[];
  };
};
export const StorageVersionMigration = servedAs<StorageVersionMigration>(
  released.StorageVersionMigration,
  ALL_STAGES,
);
