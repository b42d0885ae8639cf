/**
 * The life of each of Kubernetes' gates, with one letter for each release from 1.31 on.
 *
 * | Letter | Stage      | Default        |
 * | ------ | ---------- | -------------- |
 * | `.`    | Not there  |                |
 * | `a A`  | Alpha      | Off, on        |
 * | `b B`  | Beta       | Off, on        |
 * | `s S`  | Stable     | On, locked on  |
 * | `d D`  | Deprecated | Off, on        |
 * | `x X`  | Deprecated | Locked off, on |
 *
 * Other components' gates are here too, since one list is often given to all.
 */
export const GATES_BY_LIFE: Readonly<Record<string, string>> = {
  'a......': 'DRAControlPlaneController',
  'aa.....': 'VolumeCapacityPriority',
  'aaaa...': 'UserNamespacesPodSecurityStandards',
  'aaaaa..': 'InTreePluginPortworxUnregister',
  aaaaaaa: `APIServingWithRoutine CPUManagerPolicyAlphaOptions CSIVolumeHealth
    CloudControllerManagerWebhook CrossNamespaceVolumeDataSource EventedPLEG
    LoggingAlphaOptions QOSReserved RuntimeClassInImageCriApi StorageVersionAPI
    TopologyManagerPolicyAlphaOptions`,
  aaaaaaB: 'HPAScaleToZero KubeletInUserNamespace MemoryQoS',
  aaaaaab: 'PodAndContainerStatsFromCRI',
  aaaaaBB: 'ResourceHealthStatus UnknownVersionInteroperabilityProxy',
  aaaaass: 'CustomCPUCFSQuotaPeriod',
  aaaabbB: 'MaxUnavailableStatefulSet',
  aaaabbs: 'StorageVersionMigrator',
  aaaasss: 'InformerResourceVersion',
  aaaBBSS: 'KubeletPodResourcesDynamicResources KubeletPodResourcesGet',
  aaabbss: 'MutatingAdmissionPolicy',
  aabbbbb: 'CoordinatedLeaderElection',
  aabbbbs: 'ClusterTrustBundle ClusterTrustBundleProjection SELinuxMount',
  aabbBSS: 'ImageVolume',
  aaBBSSS: 'InPlacePodVerticalScaling SupplementalGroupsPolicy',
  aaBSSSS: 'WinDSR',
  aabsSSS: 'DisableAllocatorDualWrite',
  AAddddd: 'WindowsHostNetwork',
  aBbBBBB: 'WatchList',
  aBBBSSS: 'JobManagedBy',
  aBBSSSS: `AnonymousAuthConfigurableEndpoints AuthorizeNodeWithSelectors AuthorizeWithSelectors
    RecoverVolumeExpansionFailure RelaxedEnvironmentVariableValidation`,
  abbsSSS: 'DynamicResourceAllocation',
  BBBBBBB: `APIResponseCompression APIServerIdentity CPUManagerPolicyBetaOptions
    ContainerCheckpoint ContextualLogging GracefulNodeShutdown
    GracefulNodeShutdownBasedOnPodPriority KubeletSeparateDiskGC LoggingBetaOptions
    MatchLabelKeysInPodTopologySpread OpenAPIEnums PodDeletionCost PortForwardWebsockets
    ReloadKubeletServerCertificateFile RotateKubeletServerCertificate StorageVersionHash
    TopologyManagerPolicyBetaOptions TranslateStreamCloseWebsocketRequests
    UnauthenticatedHTTP2DOSMitigation`,
  bBbBBBB: 'WatchListClient',
  bbbbbbB: 'ConcurrentWatchObjectDecode',
  bbbbbbb: 'LocalStorageCapacityIsolationFSQuotaMonitoring',
  BBBBBBS: 'PodReadyToStartContainersCondition',
  bbbbbBS: 'WatchCacheInitializationPostStartHook',
  BBBBBSS: 'SELinuxMountReadWriteOncePod',
  bbBBBSS: 'ProcMountType UserNamespacesSupport',
  bbbbbSS: 'NodeLogQuery',
  BBBBSSS: 'ImageMaximumGCAge',
  'BBBSSS.': 'APIServerTracing ConsistentListFromCache ResilientWatchCacheInitialization',
  BBBSSSS: `JobPodReplacementPolicy KubeletCgroupDriverFromCRI KubeletTracing NodeSwap
    PodLifecycleSleepAction SeparateTaintEvictionController
    StructuredAuthenticationConfiguration WinOverlay`,
  bBBSSSS: 'SchedulerQueueingHints',
  bbbssSS: 'VolumeAttributesClass',
  BBDDDDD: 'StorageNamespaceIndex',
  BBdddxx: 'SeparateCacheWatchRPC',
  'BBSSS..': 'CSIMigrationPortworx HonorPVReclaimPolicy',
  'BBSSSS.': 'AnyVolumeDataSource SidecarContainers',
  BBSSSSS: `CPUManagerPolicyOptions CRDValidationRatcheting JobBackoffLimitPerIndex
    JobSuccessPolicy MatchLabelKeysInPodAffinity NFTablesProxyMode
    NodeInclusionPolicyInPodTopologySpread RecursiveReadOnlyMounts
    ServiceAccountTokenNodeBinding ServiceTrafficDistribution TopologyAwareHints`,
  bbsSSSS: 'MultiCIDRServiceAllocator',
  'bbxxx..': 'WatchFromStorageWithoutResourceVersion',
  'BSSS...': 'ComponentSLIs SizeMemoryBackedVolumes',
  'bSSS...': 'StrictCostEnforcementForVAP StrictCostEnforcementForWebhooks',
  'BSSSSS.': 'RetryGenerateName',
  BSSSSSS: `CronJobsScheduledAnnotation CustomResourceFieldSelectors LoadBalancerIPMode
    MemoryManager PodIndexLabel ServiceAccountTokenJTI
    ServiceAccountTokenNodeBindingValidation ServiceAccountTokenPodNodeInfo
    StatefulSetAutoDeletePVC StructuredAuthorizationConfiguration`,
  Bssssss: 'TopologyManagerPolicyOptions',
  ddddddd: 'AllowDNSOnlyNodeCSR AllowInsecureKubeletCertificateSigningRequests KMSv1',
  ddDDDXX: 'DisableNodeKubeProxyVersion',
  dxxxxxx: 'AllowServiceLBStatusOnNonLB',
  'S......': `CloudDualStackNodeIPs HPAContainerMetrics KMSv2 KMSv2KDF
    LegacyServiceAccountTokenCleanUp MinDomainsInPodTopologySpread
    NewVolumeManagerReconstruction NodeOutOfServiceVolumeDetach PodHostIPs
    ServerSideApply ServerSideFieldValidation StableLoadBalancerNodeSet
    ValidatingAdmissionPolicy ZeroLimitedNominalConcurrencyShares`,
  'SS.....': `APIListChunking AdmissionWebhookMatchConditions AggregatedDiscoveryEndpoint AppArmor
    AppArmorFields CPUManager DisableCloudProviders
    DisableKubeletCloudCredentialProviders EfficientWatchResumption JobPodFailurePolicy
    KubeProxyDrainingTerminatingNodes PDBUnhealthyPodEvictionPolicy
    PersistentVolumeLastPhaseTransitionTime RemainingItemCount WatchBookmark`,
  'SSS....': `DevicePluginCDIDevices ElasticIndexedJob PodDisruptionConditions
    StatefulSetStartOrdinal`,
  SSSSSSS: 'LogarithmicScaleDown PodSchedulingReadiness',
  ssssSSS: 'ExecProbeTimeout',
  '.aaaaaa': `CBORServingAndStorage ClientsAllowCBOR ClientsPreferCBOR
    InPlacePodVerticalScalingExclusiveCPUs PodLogsQuerySplitStreams
    WindowsCPUAndMemoryAffinity`,
  '.aaaaaB': 'AllowUnsafeMalformedObjectDeletion',
  '.aaaaBB': 'ComponentFlagz ComponentStatusz',
  '.aaaBBB': 'KubeletCrashLoopBackOffMax',
  '.aaBBBB': 'PodLevelResources WindowsGracefulNodeShutdown',
  '.aaBBSS': 'DRAAdminAccess ExternalServiceAccountTokenSigner',
  '.aBBBBB': 'RemoteRequestHeaderUID SchedulerAsyncPreemption',
  '.aBBBBS': 'DRAResourceClaimDeviceStatus',
  '.aBBBSS': 'KubeletFineGrainedAuthz SELinuxChangePolicy',
  '.aBSSS.': 'RelaxedDNSSearchValidation',
  '.aBSSSS': 'PodLifecycleSleepActionAllowZero',
  '.addddd': 'InPlacePodVerticalScalingAllocatedStatus',
  '.bBBBBB': 'ServiceAccountNodeAudienceRestriction',
  '.BBBSSS': 'SystemdWatchdog',
  '.bBSSS.': 'OrderedNamespaceDeletion',
  '.BSSSS.': 'BtreeWatchCache',
  '.dddddd': 'KubeletRegistrationGetOnExistsOnly',
  '.dddxxx': 'AllowOverwriteTerminationGracePeriodSeconds',
  '..aaaaa': 'ContainerStopSignals ReduceDefaultCrashLoopBackOffDecay',
  '..aaaaB': 'StorageCapacityScoring',
  '..aaaBB': 'DRAPartitionableDevices StrictIPCIDRValidation',
  '..aaaBs': 'DRADeviceTaints',
  '..aaBBB': `DeploymentReplicaSetTerminatingReplicas KubeletEnsureSecretPulledImages
    PodTopologyLabelsAdmission`,
  '..aaBBS': 'HPAConfigurableTolerance',
  '..aBBBB': 'KubeletServiceAccountTokenForCredentialProviders ListFromCacheSnapshot',
  '..aBBSS': 'KubeletPSI',
  '..aBBsS': 'DRAPrioritizedList',
  '..abBSS': 'MutableCSINodeAllocatableCount',
  '..aBSSS': 'PodObservedGenerationTracking PreferSameTrafficDistribution',
  '..BBBBB': 'AllowParsingUserUIDFromCertAuth SchedulerPopFromBackoffQ',
  '..BBBDD': 'DisableCPUQuotaWithExclusiveCPUs',
  '..bbbdx': 'DeclarativeValidationTakeover',
  '..BBBSS': 'DeclarativeValidation InOrderInformers',
  '..BSSS.': 'StreamingCollectionEncodingToJSON StreamingCollectionEncodingToProtobuf',
  '..d....': 'LegacySidecarContainers',
  '..ddddd': 'GitRepoVolumeDriver',
  '..DDXXX': 'AggregatedDiscoveryRemoveBetaType',
  '...aaaa': 'InPlacePodVerticalScalingExclusiveMemory',
  '...aaBB': 'DRAConsumableCapacity DRADeviceBindingConditions',
  '...aaBS': 'RelaxedServiceNameValidation',
  '...aaBs': 'DRAExtendedResource',
  '...aBBB': `ClearingNominatedNodeNameAfterBinding ContainerRestartRules EnvFiles
    NominatedNodeNameForExpectation`,
  '...aBBS': 'HostnameOverride',
  '...abbs': 'PodCertificateRequest',
  '...BBB.': 'PreventStaticPodAPIReferences',
  '...BBBB': `DRASchedulerFilterTimeout DetectCacheInconsistency
    MatchLabelKeysInPodTopologySpreadSelectorMerge SizeBasedListCostEstimate
    StatefulSetSemanticRevisionComparison
    StructuredAuthenticationConfigurationEgressSelector
    TokenRequestServiceAccountUIDValidation`,
  '...bbbb': 'SchedulerAsyncAPICalls',
  '...DDDD': 'KubeletPodResourcesListUseActivePods',
  '...SSSS': 'ProbeHostPodSecurityStandards',
  '....aa.': 'GangScheduling',
  '....aaa': `CloudControllerManagerWatchBasedRoutesReconciliation ImageVolumeWithDigest
    MutablePVNodeAffinity TaintTolerationComparisonOperators
    UserNamespacesHostNetworkSupport`,
  '....aaB': 'VolumeLimitScaling',
  '....aab': 'GenericWorkload',
  '....aBB': `ConstrainedImpersonation InPlacePodLevelResourcesVerticalScaling
    MutablePodResourcesForSuspendedJobs MutableSchedulingDirectivesForSuspendedJobs
    RestartAllContainersOnContainerExits`,
  '....aBS': 'NodeDeclaredFeatures',
  '....abs': 'DRADeviceTaintRules',
  '....BBB': `AuthorizePodWebsocketUpgradeCreatePermission InOrderInformersBatchProcess
    OpportunisticBatching StructuredAuthenticationConfigurationJWKSMetrics`,
  '....bbB': 'CRDObservedGenerationTracking',
  '....BSS': 'CSIServiceAccountTokenSecrets',
  '....ddd': 'ChangeContainerStatusOnKubeletRestart',
  '.....a.': 'WorkloadAwarePreemption',
  '.....aa': `CRIListStreaming ControllerManagerReleaseLeaderElectionLockOnExit
    DRAListTypeAttributes DRANodeAllocatableResources DRAResourcePoolStatus
    ShardedListAndWatch TopologyAwareWorkloadScheduling WorkloadWithJob`,
  '.....aB': `ManifestBasedAdmissionControlConfig NativeHistograms
    PersistentVolumeClaimUnusedSinceTime PodsAPI`,
  '.....ab': 'DRAWorkloadResourceClaims PodLevelResourceManagers',
  '.....BB': `AtomicFIFO ClientsAllowCARotation ClientsAllowTLSCacheGC
    DRAResourceClaimGranularStatusAuthorization DeclarativeValidationBeta
    ExtendWebSocketsToKubelet ReloadKubeletClientCAFile ResourceHealthStatusMessage
    StaleControllerConsistencyDaemonSet StaleControllerConsistencyJob
    StaleControllerConsistencyReplicaSet StaleControllerConsistencyStatefulSet
    UnlockWhileProcessingFIFO`,
  '.....BS': 'InPlacePodVerticalScalingInitContainers',
  '.....Bs': 'PLEGOnDemandRelist',
  '.....DD': 'ServiceCIDRStatusFieldWiping',
  '......a': `APIServerWebhookAuthenticationToken AtomicWriteVolumeUserFields CompositePodGroup
    ConsistentListFromCacheSkipTimeoutFallback DRADerivedAttributes
    DRADeviceCompatibilityGroups DRAOptionalNodeOperations DRAPartitionableDevicesType
    DefaultPodSysctls EmptyDirVolumeMode EvictionRequestAPI GRPCContainerProbeTLS
    H2CContainerProbe InPlacePodVerticalScalingMemoryBackedVolumes
    InPlacePodVerticalScalingSchedulerPreemption InterPodAffinityHostnameFastPath
    KubeProxyNFTablesLocalhostNodePorts KubeletAllocatedPodsEndpoint
    NodeLifecycleConditions PodGroupPreemptionPolicy SchedulerPreQueueingHints
    StatefulSetRecreateStrategy VolumeBindMountOptions`,
  '......B': `EtcdRangeStream ExcludeAdmissionWebhookVirtualResources HPAGeneration
    HPAOptimizedSelectorStore HugepageAwareEviction NFTablesNetlink
    NodeControllerLeaseCircuitBreaker PodLevelResourcesFixDefaulting
    PodLevelResourcesFixKubeletQOSClass StaleControllerConsistencyHPA
    WatchListCompression WebhookRoundTripLoadBalancing`,
  '......b': 'DRAFractionalCapacityRange',
  '......D': 'KubeProxyIPVS',
};
