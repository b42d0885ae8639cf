import type { Right } from '@outtree/controller-framework/component';
import * as kinds from '@outtree/controller-framework/kinds';
import { SIGNERS } from './identity/certificates/policy.js';

type Resource = Right['on'];
type Details = Omit<Right, 'verbs' | 'on'>;

const { CertificateSigningRequest, ConfigMap, ControllerRevision, Job, Node, Pod, Secret } = kinds;
const { PersistentVolume, PersistentVolumeClaim, ReplicaSet, ResourceClaim } = kinds;

const EVERY_KIND = { group: '*', plural: '*' };
const SIGNER = { group: 'certificates.k8s.io', plural: 'signers' };

function may(verbs: string, on: Resource, details: Details = {}): Right {
  return { verbs: verbs.split(' '), on, ...details };
}

function status(verbs: string, on: Resource, details: Details = {}): Right {
  return may(verbs, on, { ...details, subresource: 'status' });
}

/** It reads the owner live before it adopts or removes, and adopts by patching. */
function ownerOfPods(owner: Resource): Right[] {
  return [may('get', owner), status('update', owner), may('create patch delete', Pod)];
}

const watchesEveryKind = may('list watch', EVERY_KIND, { asCache: true });
const keepsRevisions = may('get create patch delete', ControllerRevision);
const keepsSlices = may('create update delete', kinds.EndpointSlice);
const evicts = [status('patch', Pod), may('delete', Pod)];
const TRIMMING = { gates: ['MigrationTrimsStoredVersions'] };
const CLAIM_USE = { gates: ['PersistentVolumeClaimUnusedSinceTime'] };

/** What each controller asks of the API server, besides the watches that its setup opens. */
export const rights: Readonly<Record<string, readonly Right[]>> = {
  // Batch
  'cronjob-controller': [
    may('get', kinds.CronJob),
    status('update', kinds.CronJob),
    may('get create delete', Job),
  ],
  'job-controller': ownerOfPods(Job),
  'ttl-after-finished-controller': [may('delete', Job)],

  // Devices
  'device-taint-eviction-controller': [
    ...evicts,
    may('get', kinds.ResourceSlice),
    may('list', kinds.DeviceClass),
    status('patch', kinds.DeviceTaintRule, {
      gates: ['DeviceTaintRulesStandAlone', 'DRADeviceTaintRules'],
    }),
  ],
  'resourceclaim-controller': [
    may('get', Pod),
    status('patch', Pod),
    may('get create patch delete', ResourceClaim),
    status('update', ResourceClaim),
  ],

  // Housekeeping
  'garbage-collector-controller': [watchesEveryKind, may('get patch delete', EVERY_KIND)],
  'namespace-controller': [
    may('get', kinds.Namespace),
    status('update', kinds.Namespace),
    may('update', kinds.Namespace, { subresource: 'finalize' }),
    may('list delete deletecollection', EVERY_KIND),
  ],
  'resourcequota-controller': [
    watchesEveryKind,
    status('update', kinds.ResourceQuota),
    may('list', Pod),
  ],
  'storage-version-migrator-controller': [
    status('update', kinds.StorageVersionMigration),
    may('list patch', EVERY_KIND),
    may('get', kinds.CustomResourceDefinition, TRIMMING),
    status('patch', kinds.CustomResourceDefinition, TRIMMING),
  ],
  'storageversion-garbage-collector-controller': [
    may('get', kinds.Lease, { namespace: 'kube-system' }),
    may('delete', kinds.StorageVersion),
    status('update', kinds.StorageVersion),
  ],

  // Identity. Admission asks for `approve`, `sign`, `attest` and `escalate`.
  'bootstrap-signer-controller': [
    may('update', ConfigMap, { namespace: 'kube-public', name: 'cluster-info' }),
  ],
  'certificatesigningrequest-approving-controller': [
    may('create', kinds.SubjectAccessReview),
    may('update', CertificateSigningRequest, { subresource: 'approval' }),
    may('approve', SIGNER, { name: 'kubernetes.io/kube-apiserver-client-kubelet' }),
  ],
  'certificatesigningrequest-cleaner-controller': [may('delete', CertificateSigningRequest)],
  'certificatesigningrequest-signing-controller': [
    status('update', CertificateSigningRequest),
    ...SIGNERS.map(({ name }) => may('sign', SIGNER, { name })),
  ],
  'clusterrole-aggregation-controller': [may('patch escalate', kinds.ClusterRole)],
  'kube-apiserver-serving-clustertrustbundle-publisher-controller': [
    may('list create update delete', kinds.ClusterTrustBundle),
    may('attest', SIGNER, { name: 'kubernetes.io/kube-apiserver-serving' }),
  ],
  'legacy-serviceaccount-token-cleaner-controller': [may('patch delete', Secret)],
  'podcertificaterequest-cleaner-controller': [may('delete', kinds.PodCertificateRequest)],
  'root-ca-certificate-publisher-controller': [may('create update', ConfigMap)],
  'serviceaccount-controller': [may('create', kinds.ServiceAccount)],
  'serviceaccount-token-controller': [
    may('get update delete', Secret),
    may('get update', kinds.ServiceAccount),
  ],
  'token-cleaner-controller': [may('delete', Secret, { namespace: 'kube-system' })],

  // The network
  'endpoints-controller': [may('get', kinds.Service), may('create update delete', kinds.Endpoints)],
  'endpointslice-controller': [keepsSlices],
  'endpointslice-mirroring-controller': [keepsSlices],
  'service-cidr-controller': [
    may('list patch', kinds.ServiceCIDR),
    status('patch', kinds.ServiceCIDR),
    may('list', kinds.IPAddress),
  ],

  // Nodes
  'node-ipam-controller': [may('patch', Node)],
  'node-lifecycle-controller': [
    may('get patch', Node),
    status('patch', Node),
    may('list', Pod),
    status('patch', Pod),
  ],
  'pod-garbage-collector-controller': [...evicts, may('get', Node)],
  'taint-eviction-controller': [...evicts, may('get patch', Node)],
  'ttl-controller': [may('patch', Node)],

  // Policy
  'disruption-controller': [
    status('update', kinds.PodDisruptionBudget),
    status('patch', Pod),
    may('get', EVERY_KIND, { subresource: 'scale' }),
  ],
  'validatingadmissionpolicy-status-controller': [
    status('patch', {
      group: 'admissionregistration.k8s.io',
      plural: 'validatingadmissionpolicies',
    }),
  ],

  // Storage
  'ephemeral-volume-controller': [may('create', PersistentVolumeClaim)],
  'persistentvolume-attach-detach-controller': [
    may('get', Node),
    status('patch', Node),
    may('create delete', kinds.VolumeAttachment),
  ],
  'persistentvolume-binder-controller': [
    may('get update', PersistentVolume),
    status('update', PersistentVolume),
    may('get update', PersistentVolumeClaim),
    status('update', PersistentVolumeClaim),
    may('create delete', Pod),
  ],
  'persistentvolume-expander-controller': [status('patch', PersistentVolumeClaim)],
  'persistentvolume-protection-controller': [may('update', PersistentVolume)],
  'persistentvolumeclaim-protection-controller': [
    may('update', PersistentVolumeClaim),
    status('update', PersistentVolumeClaim, CLAIM_USE),
    may('list', Pod),
  ],
  'selinux-warning-controller': [],
  'volumeattributesclass-protection-controller': [
    may('update', kinds.VolumeAttributesClass),
    may('list', PersistentVolume),
    may('list', PersistentVolumeClaim),
  ],

  // Workloads
  'daemonset-controller': [...ownerOfPods(kinds.DaemonSet), keepsRevisions],
  'deployment-controller': [
    may('get update', kinds.Deployment),
    status('update', kinds.Deployment),
    may('create update patch delete', ReplicaSet),
  ],
  'horizontal-pod-autoscaler-controller': [
    status('update', kinds.HorizontalPodAutoscaler),
    may('get update', EVERY_KIND, { subresource: 'scale' }),
    may('list', { group: 'metrics.k8s.io', plural: 'pods' }),
    may('get', { group: 'custom.metrics.k8s.io', plural: '*' }),
    may('list', { group: 'external.metrics.k8s.io', plural: '*' }),
  ],
  'replicaset-controller': ownerOfPods(ReplicaSet),
  'replicationcontroller-controller': ownerOfPods(kinds.ReplicationController),
  'statefulset-controller': [
    ...ownerOfPods(kinds.StatefulSet),
    keepsRevisions,
    may('create update', PersistentVolumeClaim),
  ],
};
