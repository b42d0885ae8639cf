/** Tests of Kubernetes' conformance list, and what covers the controller manager's part in them. */
export interface ConformanceRow {
  /** As upstream names them, without the tags in brackets. */
  readonly tests: readonly string[];
  /** Each is `suite: scenario`, or `path of a test file: test`. */
  readonly by: readonly string[];
}

function row(tests: string | readonly string[], ...by: string[]): ConformanceRow {
  return { tests: [tests].flat(), by };
}

function under(subject: string, ...tests: string[]): string[] {
  return tests.map((test) => `${subject} ${test}`);
}

function lifecycleOf(kind: string): string {
  return `conformance: a ${kind} follows its scale, mends a forged status and goes with its collection`;
}

function orphaningBy(kind: string): string {
  return `conformance: a ${kind} orphans its dependents, and a successor takes them away`;
}

function replacementBy(kind: string): string {
  return `workloads: a ${kind} scales, and replaces deleted, failed and relabelled pods`;
}

function adoptionBy(kind: string): string {
  return `workloads: a ${kind} adopts orphans, and drops the least useful first`;
}

const RC = 'ReplicationController';
const STATEFUL = 'StatefulSet Basic StatefulSet functionality';
const ACCOUNT_AND_CA = 'basics: a namespace gets its account and CA, and gets them back';
const NAMESPACE =
  "conformance: a namespace keeps others' marks, and then loses a held pod before all else";
const QUOTA_LIMITS =
  "conformance: a quota's status follows its limits, and it goes with its collection";
const ENDPOINTS = 'conformance: endpoints start empty, list the ports that each pod has, and go';
const BACKED_SERVICE =
  "conformance: a Deployment's pods back a Service through changes of type and protocol";

/** For what very many tests need, and so has no name of upstream's. */
export const COMMON_NEEDS: readonly ConformanceRow[] = [
  row('Every test whose namespace needs its default ServiceAccount or the root CA', ACCOUNT_AND_CA),
  row('Every test whose namespace is deleted after it', NAMESPACE),
  row(
    'Every test that runs a webhook or an aggregated API server behind a Service',
    BACKED_SERVICE,
  ),
];

export const ROWS_BY_SIG: Readonly<Record<string, readonly ConformanceRow[]>> = {
  'sig-api-machinery': [
    row(
      under(
        'Garbage collector should',
        'delete RS created by deployment when not orphaning',
        'orphan RS created by deployment when deleteOptions.PropagationPolicy is Orphan',
      ),
      orphaningBy('Deployment'),
    ),
    row(
      under(
        'Garbage collector should',
        'delete pods created by rc when not orphaning',
        'orphan pods created by rc if delete options say so',
      ),
      orphaningBy(RC),
    ),
    row(
      under(
        'Garbage collector should',
        'keep the rc around until all its pods are deleted if the deleteOptions says so',
        "not delete dependents that have both valid owner and owner that's waiting for dependents to be deleted",
      ),
      'conformance: a foreground deletion outlasts its pods, and spares those with a second owner',
    ),
    row(
      'Garbage collector should not be blocked by dependency circle',
      'conformance: three pods that own each other in a ring all go',
    ),
    row(
      [
        ...under(
          'Namespaces should',
          'apply a finalizer to a Namespace',
          'apply changes to a namespace status',
          'ensure that all pods are removed when a namespace is deleted',
          'ensure that all services are removed when a namespace is deleted',
        ),
        'OrderedNamespaceDeletion namespace deletion should delete pod first',
      ],
      NAMESPACE,
    ),
    row(
      'ResourceQuota should apply changes to a resourcequota status',
      QUOTA_LIMITS,
      'packages/kcm/test/quota.test.ts: restores the limits in a forged status at the next full count',
    ),
    row(
      under(
        'ResourceQuota should',
        'be able to update and delete ResourceQuota.',
        'manage the lifecycle of a ResourceQuota',
      ),
      QUOTA_LIMITS,
    ),
    row(
      under(
        'ResourceQuota should create a ResourceQuota and',
        'capture the life of a configMap.',
        'capture the life of a pod.',
        'capture the life of a replica set.',
        'capture the life of a replication controller.',
        'capture the life of a secret.',
        'capture the life of a service.',
        'ensure its status is promptly calculated.',
      ),
      'conformance: a quota starts at nothing, and releases each kind of object when it is deleted',
    ),
    row(
      under(
        'ResourceQuota should verify ResourceQuota with',
        'best effort scope.',
        'terminating scopes.',
      ),
      'conformance: a pod is charged to, and released from, only the quotas of its scopes',
    ),
  ],
  'sig-apps': [
    row(
      'ControllerRevision should manage the lifecycle of a ControllerRevision',
      "conformance: a copy of a DaemonSet's revision stands beside it, replaces it and is counted on from",
    ),
    row(
      'CronJob should not schedule jobs when suspended',
      'batch: a CronJob starts nothing while suspended, too late or impossible',
    ),
    row(
      under(
        'CronJob should',
        'not schedule new jobs when ForbidConcurrent',
        'replace jobs when ReplaceConcurrent',
      ),
      'batch: a CronJob forbids, and then replaces, a concurrent run',
    ),
    row(
      'CronJob should schedule multiple jobs concurrently',
      'batch: a CronJob runs in its time zone and trims its history',
      'conformance: a CronJob wakes by itself when a run is due, and its deletion takes the run',
    ),
    row(
      'CronJob should support CronJob API operations',
      'conformance: a CronJob wakes by itself when a run is due, and its deletion takes the run',
    ),
    row(
      under(
        'Daemon set should',
        'list and delete a collection of DaemonSets',
        'verify changes to a daemon set status',
      ),
      'conformance: a DaemonSet mends a forged status and goes with its collection',
    ),
    row(
      under('Daemon set should', 'retry creating failed daemon pods', 'run and stop simple daemon'),
      'conformance: a daemon that is deleted or fails is replaced',
    ),
    row(
      'Daemon set should rollback without unnecessary restarts',
      'conformance: a DaemonSet that goes back restarts only the daemon that it had updated',
    ),
    row(
      'Daemon set should run and stop complex daemon',
      "conformance: a daemon comes and goes with its Node's label, and returns with a new selector",
    ),
    row(
      'Daemon set should update pod when spec was updated and update strategy is RollingUpdate',
      'workloads: a DaemonSet follows its nodes, rolls, goes back and prunes its history',
      'conformance: a DaemonSet that goes back restarts only the daemon that it had updated',
    ),
    row(
      under(
        'Deployment',
        'Deployment should have a working scale subresource',
        'should validate Deployment Status endpoints',
      ),
      lifecycleOf('Deployment'),
    ),
    row(
      'Deployment RecreateDeployment should delete old pods and create new ones',
      'workloads: Recreate waits until the old pods are gone',
    ),
    row(
      'Deployment RollingUpdateDeployment should delete old pods and create new ones',
      'conformance: a Deployment adopts a ReplicaSet, and counts on from its huge revision',
    ),
    row(
      'Deployment deployment should delete old replica sets',
      'conformance: a Deployment without history restarts no adopted pod, and then drops its ReplicaSet',
    ),
    row(
      'Deployment deployment should support proportional scaling',
      'workloads: a stuck rollout is scaled in proportion',
    ),
    row(
      'Deployment deployment should support rollover',
      'conformance: a second template rolls over a stuck one, and over an adopted ReplicaSet',
    ),
    row(
      'Deployment should run the lifecycle of a Deployment',
      'conformance: a Deployment rolls and resizes in one edit, also one that wipes its annotations',
      lifecycleOf('Deployment'),
    ),
    row(
      under(
        'DisruptionController',
        'Listing PodDisruptionBudgets for all namespaces should list and delete a collection of PodDisruptionBudgets',
        'should create a PodDisruptionBudget',
        'should observe PodDisruptionBudget status updated',
        'should update/patch PodDisruptionBudget status',
      ),
      'conformance: a budget is observed without pods, and counts bare and disrupted ones',
    ),
    row(
      'DisruptionController should block an eviction until the PDB is updated to allow it',
      'conformance: a budget refuses and allows evictions as it is edited',
    ),
    row(
      'Job should adopt matching orphans and release non-matching pods',
      'conformance: a Job takes back an orphaned pod, and lets go of one without labels',
    ),
    row(
      'Job should allow to use a pod failure policy to ignore failure matching on DisruptionTarget condition',
      'conformance: a failure policy forgives an evicted pod',
    ),
    row(
      'Job should allow to use the pod failure policy on exit code to fail the job early',
      'batch: a failure policy ignores one exit code and fails on another',
    ),
    row(
      under('Job should', 'apply changes to a job status', 'delete a job'),
      'conformance: a running Job keeps a foreign condition, and its deletion takes its pods',
    ),
    row(
      'Job should create pods for an Indexed job with completion indexes and specified hostname',
      'batch: an Indexed Job shrinks and completes',
    ),
    row(
      under(
        'Job should',
        'execute all indexes despite some failing when using backoffLimitPerIndex',
        'mark indexes as failed when the FailIndex action is matched in podFailurePolicy',
      ),
      'batch: each index has its own backoff limit',
    ),
    row(
      'Job should manage the lifecycle of a job',
      'conformance: a suspended Job starts no pod, and goes with its collection',
    ),
    row(
      'Job should run a job to completion when tasks sometimes fail and are locally restarted',
      'conformance: a Job completes though its containers were restarted in place',
    ),
    row(
      'Job should terminate job execution when the number of failed indexes exceeds maxFailedIndexes',
      'batch: too many failed indexes end a Job',
    ),
    row(
      under(
        'Job with successPolicy',
        'should succeeded when all indexes succeeded',
        'succeededCount rule should succeeded even when some indexes remain pending',
        'succeededIndexes rule should succeeded even when some indexes remain pending',
      ),
      'conformance: each form of success policy ends its Job',
    ),
    row(
      'ReplicaSet Replace and Patch tests',
      'conformance: a ReplicaSet resized and given a new template at once keeps the pods that it has',
    ),
    row(
      under(
        'ReplicaSet',
        'Replicaset should have a working scale subresource',
        'should list and delete a collection of ReplicaSets',
        'should serve a basic image on each replica with a public image',
        'should validate Replicaset Status endpoints',
      ),
      lifecycleOf('ReplicaSet'),
    ),
    row(
      'ReplicaSet should adopt matching pods on creation and release no longer matching pods',
      adoptionBy('ReplicaSet'),
      replacementBy('ReplicaSet'),
    ),
    row(`${RC} should adopt matching pods on creation`, adoptionBy(RC)),
    row(
      under(
        `${RC} should`,
        'get and update a ReplicationController scale',
        'serve a basic image on each replica with a public image',
        'test the lifecycle of a ReplicationController',
      ),
      lifecycleOf(RC),
    ),
    row(`${RC} should release no longer matching pods`, replacementBy(RC)),
    row(
      `${RC} should surface a failure condition on a common issue like exceeded quota`,
      'conformance: a ReplicationController reports a full quota until it is scaled to fit',
    ),
    row(
      `${STATEFUL} Burst scaling should run to completion even with unhealthy pods`,
      'conformance: a Parallel StatefulSet grows and shrinks while no pod is ready',
    ),
    row(
      `${STATEFUL} Scaling should happen in predictable order and halt if any stateful pod is unhealthy`,
      'workloads: OrderedReady waits at an unready pod, up and down',
    ),
    row(
      `${STATEFUL} Should recreate evicted statefulset`,
      "conformance: a StatefulSet's pod is made again for as long as its Node rejects it",
    ),
    row(
      under(
        `${STATEFUL} should`,
        'have a working scale subresource',
        'list, patch and delete a collection of StatefulSets',
        'validate Statefulset Status endpoints',
      ),
      lifecycleOf('StatefulSet'),
    ),
    row(
      `${STATEFUL} should perform canary updates and phased rolling updates of template modifications`,
      'conformance: a falling partition updates pod by pod, and deleted pods return as they were',
    ),
    row(
      `${STATEFUL} should perform rolling updates and roll backs of template modifications`,
      'conformance: a StatefulSet rolls from the top once all are ready, and back to its first revision',
    ),
  ],
  'sig-architecture': [
    row(
      'Conformance Tests should have at least two untainted nodes',
      "nodes: a Node's conditions and its cordon become taints",
    ),
  ],
  'sig-auth': [
    row('ServiceAccounts should guarantee kube-root-ca.crt exist in any namespace', ACCOUNT_AND_CA),
  ],
  'sig-cli': [
    row(
      'Kubectl client Guestbook application should create and stop a working application',
      BACKED_SERVICE,
    ),
    row(
      under(
        'Kubectl client',
        'Kubectl describe should check if kubectl describe prints relevant information for rc and pods',
        'Kubectl expose should create services for rc',
      ),
      lifecycleOf(RC),
      ENDPOINTS,
    ),
    row(
      under(
        'Kubectl client',
        'Kubectl patch should add annotations for pods in rc',
        'Update Demo should create and stop a replication controller',
        'Update Demo should scale a replication controller',
      ),
      lifecycleOf(RC),
      orphaningBy(RC),
    ),
  ],
  'sig-network': [
    row(
      [
        ...under(
          'DNS should',
          'provide DNS for pods for Hostname',
          'provide DNS for pods for Subdomain',
          'provide DNS for services',
          'resolve DNS of partial qualified names for services',
        ),
        ...under(
          'EndpointSlice should',
          'create Endpoints and EndpointSlices for Pods matching a Service',
          'create and delete EndpointSlices for a Service with a selector that matches no pods',
        ),
        ...under(
          'EndpointsController should',
          'create Endpoints for Pods matching a Service',
          'create and delete Endpoints for a Service with a selector that matches no pods',
        ),
        ...under(
          'Proxy version v1',
          'A set of valid responses are returned for both pod and service Proxy',
          'A set of valid responses are returned for both pod and service ProxyWithPath',
          'should proxy through a service and a pod',
        ),
        ...under(
          'Services should serve',
          'a basic endpoint from pods',
          'multiport endpoints from pods',
        ),
      ],
      ENDPOINTS,
    ),
    row(
      [
        ...under(
          'EndpointSlice should support',
          'a Service with multiple endpoint IPs specified in multiple EndpointSlices',
          'a Service with multiple ports specified in multiple EndpointSlices',
          'creating EndpointSlice API operations',
        ),
        'EndpointSliceMirroring should mirror a custom Endpoints resource through create update and delete',
        'Endpoints should test the lifecycle of an Endpoint',
      ],
      'conformance: Endpoints and slices made by hand stay, and a mirror goes with its source',
    ),
    row(
      [
        'Service endpoints latency should not be very high',
        ...under(
          'Services should',
          'be able to change the type from ClusterIP to ExternalName',
          'be able to change the type from ExternalName to ClusterIP',
          'be able to change the type from ExternalName to NodePort',
          'be able to change the type from NodePort to ExternalName',
          'be able to create a functioning NodePort service',
          'be able to switch session affinity for NodePort service',
          'be able to switch session affinity for service with type clusterIP',
          'have session affinity work for NodePort service',
          'have session affinity work for service with type clusterIP',
          'serve endpoints on same port and different protocols',
        ),
      ],
      BACKED_SERVICE,
    ),
  ],
  'sig-node': [
    row(
      'CRUD Tests resource.k8s.io/v1 ResourceClaim',
      'conformance: a device claim that no pod uses keeps an empty allocation and a foreign finalizer',
    ),
    row(
      under(
        'NoExecuteTaintManager',
        'Multiple Pods evicts pods with minTolerationSeconds',
        'Single Pod removing taint cancels eviction',
      ),
      'conformance: pods go in the order of their tolerations, unless the taint is lifted in time',
    ),
  ],
  'sig-scheduling': [
    row(
      'SchedulerPreemption PreemptionExecutionPath runs ReplicaSets to verify preemption running path',
      replacementBy('ReplicaSet'),
    ),
  ],
  'sig-storage': [
    row(
      'EmptyDir wrapper volumes should not cause race condition when used for configmaps',
      orphaningBy(RC),
    ),
    row(
      under(
        'PersistentVolumes CSI Conformance should',
        'apply changes to a pv/pvc status',
        'run through the lifecycle of a PV and a PVC',
      ),
      'conformance: a bound volume and claim bear edits of their status, and go when deleted',
    ),
    row(
      [
        ...under(
          'VolumeAttachment Conformance should',
          'apply changes to a volumeattachment status',
          'run through the lifecycle of a VolumeAttachment',
        ),
        'VolumeAttributesClass should run through the lifecycle of a VolumeAttributesClass',
      ],
      'conformance: an attachment of an unknown volume stays, and an unused attributes class can go',
    ),
  ],
};
