import type { ReleaseTable } from '@outtree/controller-framework/component';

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
    SidecarNamedPorts: 33,
    StatefulSetOnDeleteCompletes: 37,

    // Devices, quota, storage and identity
    ClaimWithoutBlockOwnerDeletion: 35,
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
