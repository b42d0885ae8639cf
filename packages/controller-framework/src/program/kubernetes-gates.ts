import type { Gate, GateTable } from '../manager/gates.js';

function gates(gate: Gate, names: string): GateTable {
  return Object.fromEntries(
    names
      .trim()
      .split(/\s+/)
      .map((name) => [name, gate]),
  );
}

/** Every gate that the components of Kubernetes 1.34 accept, since one list is often given to all. */
export const kubernetesGates: GateTable = {
  ...gates(
    { stage: 'alpha', default: false },
    `APIServingWithRoutine AllowUnsafeMalformedObjectDeletion CBORServingAndStorage
    CPUManagerPolicyAlphaOptions CSIVolumeHealth ClearingNominatedNodeNameAfterBinding
    ClientsAllowCBOR ClientsPreferCBOR CloudControllerManagerWebhook ComponentFlagz
    ComponentStatusz ContainerRestartRules ContainerStopSignals CrossNamespaceVolumeDataSource
    CustomCPUCFSQuotaPeriod DRAConsumableCapacity DRADeviceBindingConditions DRADeviceTaints
    DRAExtendedResource DRAPartitionableDevices DeploymentReplicaSetTerminatingReplicas EnvFiles
    EventedPLEG HPAConfigurableTolerance HPAScaleToZero HostnameOverride
    InPlacePodVerticalScalingExclusiveCPUs InPlacePodVerticalScalingExclusiveMemory
    InTreePluginPortworxUnregister InformerResourceVersion KubeletCrashLoopBackOffMax
    KubeletEnsureSecretPulledImages KubeletInUserNamespace LoggingAlphaOptions
    MaxUnavailableStatefulSet MemoryQoS NominatedNodeNameForExpectation
    PodAndContainerStatsFromCRI PodCertificateRequest PodLogsQuerySplitStreams
    PodTopologyLabelsAdmission QOSReserved ReduceDefaultCrashLoopBackOffDecay
    RelaxedServiceNameValidation ResourceHealthStatus RuntimeClassInImageCriApi
    StorageCapacityScoring StorageVersionAPI StorageVersionMigrator StrictIPCIDRValidation
    TopologyManagerPolicyAlphaOptions UnknownVersionInteroperabilityProxy
    UserNamespacesPodSecurityStandards WindowsCPUAndMemoryAffinity`,
  ),
  ...gates(
    { stage: 'beta', default: false },
    `ClusterTrustBundle ClusterTrustBundleProjection ConcurrentWatchObjectDecode
    CoordinatedLeaderElection DeclarativeValidationTakeover ImageVolume
    LocalStorageCapacityIsolationFSQuotaMonitoring MutableCSINodeAllocatableCount
    MutatingAdmissionPolicy NodeLogQuery SELinuxMount SchedulerAsyncAPICalls
    WatchCacheInitializationPostStartHook`,
  ),
  ...gates(
    { stage: 'beta', default: true },
    `APIResponseCompression APIServerIdentity AllowParsingUserUIDFromCertAuth
    CPUManagerPolicyBetaOptions ContainerCheckpoint ContextualLogging DRAAdminAccess
    DRAPrioritizedList DRAResourceClaimDeviceStatus DRASchedulerFilterTimeout
    DeclarativeValidation DetectCacheInconsistency DisableCPUQuotaWithExclusiveCPUs
    ExternalServiceAccountTokenSigner GracefulNodeShutdown
    GracefulNodeShutdownBasedOnPodPriority ImageMaximumGCAge InOrderInformers
    InPlacePodVerticalScaling JobManagedBy KubeletFineGrainedAuthz KubeletPSI
    KubeletPodResourcesDynamicResources KubeletPodResourcesGet KubeletSeparateDiskGC
    KubeletServiceAccountTokenForCredentialProviders ListFromCacheSnapshot LoggingBetaOptions
    MatchLabelKeysInPodTopologySpread MatchLabelKeysInPodTopologySpreadSelectorMerge
    OpenAPIEnums PodDeletionCost PodLevelResources PodObservedGenerationTracking
    PodReadyToStartContainersCondition PortForwardWebsockets PreferSameTrafficDistribution
    PreventStaticPodAPIReferences ProcMountType ReloadKubeletServerCertificateFile
    RemoteRequestHeaderUID RotateKubeletServerCertificate SELinuxChangePolicy
    SELinuxMountReadWriteOncePod SchedulerAsyncPreemption SchedulerPopFromBackoffQ
    ServiceAccountNodeAudienceRestriction SizeBasedListCostEstimate
    StatefulSetSemanticRevisionComparison StorageVersionHash
    StructuredAuthenticationConfigurationEgressSelector SupplementalGroupsPolicy SystemdWatchdog
    TokenRequestServiceAccountUIDValidation TopologyManagerPolicyBetaOptions
    TranslateStreamCloseWebsocketRequests UnauthenticatedHTTP2DOSMitigation
    UserNamespacesSupport WatchList WatchListClient WindowsGracefulNodeShutdown`,
  ),
  ...gates(
    { stage: 'deprecated', default: false },
    `AllowDNSOnlyNodeCSR AllowInsecureKubeletCertificateSigningRequests
    AllowOverwriteTerminationGracePeriodSeconds GitRepoVolumeDriver
    InPlacePodVerticalScalingAllocatedStatus KMSv1 KubeletRegistrationGetOnExistsOnly
    SeparateCacheWatchRPC WindowsHostNetwork`,
  ),
  ...gates(
    { stage: 'deprecated', default: false, locked: true },
    `AllowServiceLBStatusOnNonLB WatchFromStorageWithoutResourceVersion`,
  ),
  ...gates(
    { stage: 'deprecated', default: true },
    `AggregatedDiscoveryRemoveBetaType DisableNodeKubeProxyVersion
    KubeletPodResourcesListUseActivePods StorageNamespaceIndex`,
  ),
  ...gates(
    { stage: 'stable', default: true },
    `DisableAllocatorDualWrite DynamicResourceAllocation ExecProbeTimeout
    TopologyManagerPolicyOptions VolumeAttributesClass`,
  ),
  ...gates(
    { stage: 'stable', default: true, locked: true },
    `APIServerTracing AnonymousAuthConfigurableEndpoints AnyVolumeDataSource
    AuthorizeNodeWithSelectors AuthorizeWithSelectors BtreeWatchCache CPUManagerPolicyOptions
    CRDValidationRatcheting CSIMigrationPortworx ComponentSLIs ConsistentListFromCache
    CronJobsScheduledAnnotation CustomResourceFieldSelectors HonorPVReclaimPolicy
    JobBackoffLimitPerIndex JobPodReplacementPolicy JobSuccessPolicy KubeletCgroupDriverFromCRI
    KubeletTracing LoadBalancerIPMode LogarithmicScaleDown MatchLabelKeysInPodAffinity
    MemoryManager MultiCIDRServiceAllocator NFTablesProxyMode
    NodeInclusionPolicyInPodTopologySpread NodeSwap OrderedNamespaceDeletion PodIndexLabel
    PodLifecycleSleepAction PodLifecycleSleepActionAllowZero PodSchedulingReadiness
    ProbeHostPodSecurityStandards RecoverVolumeExpansionFailure RecursiveReadOnlyMounts
    RelaxedDNSSearchValidation RelaxedEnvironmentVariableValidation
    ResilientWatchCacheInitialization RetryGenerateName SchedulerQueueingHints
    SeparateTaintEvictionController ServiceAccountTokenJTI ServiceAccountTokenNodeBinding
    ServiceAccountTokenNodeBindingValidation ServiceAccountTokenPodNodeInfo
    ServiceTrafficDistribution SidecarContainers SizeMemoryBackedVolumes
    StatefulSetAutoDeletePVC StreamingCollectionEncodingToJSON
    StreamingCollectionEncodingToProtobuf StrictCostEnforcementForVAP
    StrictCostEnforcementForWebhooks StructuredAuthenticationConfiguration
    StructuredAuthorizationConfiguration TopologyAwareHints WinDSR WinOverlay`,
  ),
};
