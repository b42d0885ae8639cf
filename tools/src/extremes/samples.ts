import { createHash } from 'node:crypto';
import { defineKind, type Kind } from '@outtree/controller-framework';
import * as kinds from '@outtree/controller-framework/kinds';
import { base64, newCa, newRequest } from '../parity/fixtures/pki.js';
import { POD_CERTIFICATE_SPEC } from '../parity/fixtures/pod-certificates.js';
import {
  CLAIM_SPEC,
  CONTAINER,
  ipAt,
  jobSpec,
  LABELS,
  template,
  volumeSpec,
  workload,
} from './parts.js';
import type { Body } from './shape.js';

const APIService = defineKind({
  apiVersion: 'apiregistration.k8s.io/v1',
  kind: 'APIService',
  plural: 'apiservices',
  namespaced: false,
});
export const ValidatingAdmissionPolicy: Kind = defineKind({
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingAdmissionPolicy',
  plural: 'validatingadmissionpolicies',
  namespaced: false,
});

export const MATCHING_PODS = {
  resourceRules: [
    { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] },
  ],
};
export const DEVICE_REQUEST = {
  devices: { requests: [{ name: 'gpu', exactly: { deviceClassName: 'gpu' } }] },
};

/** A plain object of every kind that a controller reads. `unique` is a name that nothing else has. */
export async function samples(unique: string): Promise<[Kind, Body][]> {
  const group = `${unique}.example.com`;
  const named = (name: string): object => ({ metadata: { name } });
  const request = base64((await newRequest({ subject: 'CN=extreme' })).pem);
  const schema = { openAPIV3Schema: { type: 'object' } };
  return [
    [
      APIService,
      {
        ...named(`v1.api.${group}`),
        spec: { group: `api.${group}`, version: 'v1', groupPriorityMinimum: 1, versionPriority: 1 },
      },
    ],
    [
      kinds.CertificateSigningRequest,
      { spec: { request, signerName: 'example.com/signer', usages: ['client auth'] } },
    ],
    [kinds.ClusterRole, {}],
    [kinds.ClusterTrustBundle, { spec: { trustBundle: (await newCa('extreme')).pem } }],
    [kinds.ConfigMap, {}],
    [kinds.ControllerRevision, { revision: 1, data: {} }],
    [kinds.CronJob, { spec: { schedule: '@yearly', jobTemplate: { spec: jobSpec() } } }],
    [kinds.CSIDriver, { spec: {} }],
    [kinds.CSINode, { spec: { drivers: [] } }],
    [
      kinds.CustomResourceDefinition,
      {
        ...named(`things.${group}`),
        spec: {
          group,
          scope: 'Namespaced',
          names: { plural: 'things', kind: 'Thing' },
          versions: [{ name: 'v1', served: true, storage: true, schema }],
        },
      },
    ],
    [kinds.DaemonSet, workload({ template: template({ nodeName: 'none' }) })],
    [kinds.Deployment, workload({ replicas: 0 })],
    [kinds.DeviceClass, { spec: {} }],
    [kinds.DeviceTaintRule, { spec: { taint: { key: 'broken', effect: 'NoExecute' } } }],
    [kinds.Endpoints, {}],
    [kinds.EndpointSlice, { addressType: 'IPv4' }],
    [
      kinds.HorizontalPodAutoscaler,
      {
        spec: {
          maxReplicas: 1,
          scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'none' },
        },
      },
    ],
    [
      kinds.IPAddress,
      {
        metadata: {
          name: ipAt(createHash('sha256').update(unique).digest().readUInt16BE()),
          labels: { 'ipaddress.kubernetes.io/managed-by': 'ipallocator.k8s.io' },
        },
        spec: { parentRef: { resource: 'things', name: 'none' } },
      },
    ],
    [kinds.Job, { spec: jobSpec({ suspend: true }) }],
    [kinds.Lease, {}],
    [kinds.Namespace, {}],
    [kinds.Node, {}],
    [kinds.PersistentVolume, { spec: volumeSpec({ storageClassName: unique }) }],
    [kinds.PersistentVolumeClaim, { spec: { ...CLAIM_SPEC, storageClassName: unique } }],
    [kinds.Pod, { spec: { containers: [CONTAINER] } }],
    [kinds.PodCertificateRequest, { spec: POD_CERTIFICATE_SPEC }],
    [kinds.PodDisruptionBudget, { spec: { minAvailable: 1, selector: {} } }],
    [kinds.ReplicaSet, workload({ replicas: 0 })],
    [kinds.ReplicationController, workload({ replicas: 0, selector: LABELS })],
    [kinds.ResourceClaim, { spec: DEVICE_REQUEST }],
    [kinds.ResourceClaimTemplate, { spec: { spec: DEVICE_REQUEST } }],
    [
      kinds.ResourceSlice,
      { spec: { driver: group, allNodes: true, pool: { name: 'pool', resourceSliceCount: 1 } } },
    ],
    [kinds.Secret, {}],
    [kinds.Service, { spec: { selector: LABELS, ports: [{ port: 80 }] } }],
    [kinds.ServiceAccount, {}],
    [kinds.ServiceCIDR, { spec: { cidrs: ['10.200.0.0/24'] } }],
    [kinds.StatefulSet, workload({ replicas: 0 })],
    [kinds.StorageClass, { provisioner: 'example.com/none' }],
    [kinds.StorageVersion, { ...named(`${group}.things`), spec: {} }],
    [
      kinds.StorageVersionMigration,
      { spec: { resource: { version: 'v1', resource: 'podtemplates' } } },
    ],
    [
      ValidatingAdmissionPolicy,
      { spec: { matchConstraints: MATCHING_PODS, validations: [{ expression: 'true' }] } },
    ],
    [
      kinds.VolumeAttachment,
      {
        spec: {
          attacher: 'example.com',
          nodeName: 'none',
          source: { persistentVolumeName: 'none' },
        },
      },
    ],
    [kinds.VolumeAttributesClass, { driverName: 'example.com', parameters: { a: 'b' } }],
    // It comes last, since admission then holds the others back until it has a status.
    [kinds.ResourceQuota, { spec: { hard: { pods: '10' } } }],
  ];
}
