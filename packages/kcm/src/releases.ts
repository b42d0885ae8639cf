import type { ReleaseTable } from '@outtree/controller-framework/component';

const MIGRATION_MAY_BE_OFF = {
  before: 25,
  because:
    'CSI migration may be off there, and kcm hands every in-tree EBS volume to the CSI driver',
};

/** What kube-controller-manager does differently by release. 34 stands for 1.34. */
export const releases: ReleaseTable = {
  behaviours: {
    // Workloads, Jobs, Nodes and the network
    EndpointsManagedByLabel: 33,
    HintsOnlyForKnownZones: 33,
    HPAMemoryInBinaryUnits: 34,
    HPAPodLevelRequests: 34,
    HPAScaledToZeroCondition: 36,
    HPAStatusNamesAveragedObject: 33,
    SidecarPortsInEndpoints: 32,
    SidecarPortsInSlices: 33,
    StatefulSetOnDeleteCompletes: 37,

    // Devices, quota, storage and identity
    AdminAccessBehindGate: 32,
    AttributesClassProtection: 32,
    ExternalExpandingIsNormal: 32,
    ServingTrustBundle: 32,
    ClaimMetricSource: 35,
    ClaimWithoutBlockOwnerDeletion: 35,
    DeviceTaintRulesStandAlone: 35,
    QuotaByDeviceClass: 35,
    MigrationTrimsStoredVersions: 36,
    UnlabelledPodsRelabelRecursively: 36,
    ClaimMetricsRenamed: 37,
    QuotaChargesResizeByPod: 37,
  },
  formerDefaults: { 'node-monitor-grace-period': { before: 32, value: '40s' } },
  unsafe: {
    'job-controller': {
      before: 27,
      because:
        'Jobs may be counted without finalizers there, and their finished pods would run again',
    },
    'legacy-serviceaccount-token-cleaner-controller': {
      before: 28,
      because: 'the API server may not record when a token was last used',
    },
    'persistentvolume-attach-detach-controller': MIGRATION_MAY_BE_OFF,
    'persistentvolume-binder-controller': MIGRATION_MAY_BE_OFF,
    'persistentvolume-expander-controller': MIGRATION_MAY_BE_OFF,
  },
  unimplemented: {
    CompositePodGroup: 31,
    CoordinatedLeaderElection: 31,
    DRAControlPlaneController: 31,
    DRAResourcePoolStatus: 31,
    DRAWorkloadResourceClaims: 31,
    EvictionRequestAPI: 31,
    GenericWorkload: 36,
    WorkloadWithJob: 31,
  },
};
