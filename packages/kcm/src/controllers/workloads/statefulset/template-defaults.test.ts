import { expect, it } from 'vitest';
import { withDefaults } from './template-defaults.js';

const containerWith = (fields: object) =>
  withDefaults({ spec: { containers: [fields] } }).spec?.containers[0];

it('fills in a pod and its containers, and keeps what is set', () => {
  const container = {
    imagePullPolicy: 'Never',
    resources: {},
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
  };
  const bare = [{ imagePullPolicy: 'Never' }];
  expect(withDefaults({ spec: { containers: bare, initContainers: bare } }).spec).toEqual({
    containers: [container],
    initContainers: [container],
    dnsPolicy: 'ClusterFirst',
    restartPolicy: 'Always',
    schedulerName: 'default-scheduler',
    securityContext: {},
    terminationGracePeriodSeconds: 30,
  });
});

it.each([
  ['web', 'Always'],
  ['host:5000/web', 'Always'],
  ['web:latest', 'Always'],
  ['web:latest@sha256:0', 'Always'],
  ['web:latest-1', 'IfNotPresent'],
  ['team/web:1', 'IfNotPresent'],
  ['web@sha256:0', 'IfNotPresent'],
  [undefined, 'IfNotPresent'],
])('the image %s is pulled %s', (image, policy) => {
  expect(containerWith({ image })?.imagePullPolicy).toBe(policy);
});

const httpGet = { path: '/', scheme: 'HTTP' };
const timing = { timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3 };
const bareFields = { fieldRef: {}, resourceFieldRef: {} };
const fields = { fieldRef: { apiVersion: 'v1' }, resourceFieldRef: { divisor: '0' } };

it.each([
  ['ports', [{}], [{ protocol: 'TCP' }]],
  ['env', [{ valueFrom: bareFields }], [{ valueFrom: fields }]],
  ['livenessProbe', { httpGet: {} }, { httpGet, ...timing }],
  ['readinessProbe', { grpc: {} }, { grpc: { service: '' }, ...timing }],
  ['startupProbe', {}, timing],
  [
    'lifecycle',
    { postStart: { httpGet: {} }, preStop: { httpGet: {} } },
    { postStart: { httpGet }, preStop: { httpGet } },
  ],
])("a container's %s", (field, given, filled) => {
  expect(containerWith({ [field]: given })).toHaveProperty(field, filled);
});

const defaultMode = 0o644;
it.each([
  ['configMap', {}, { defaultMode }],
  ['secret', {}, { defaultMode }],
  ['downwardAPI', { items: [bareFields] }, { defaultMode, items: [fields] }],
  [
    'projected',
    { sources: [{ serviceAccountToken: {} }, { downwardAPI: { items: [bareFields] } }] },
    {
      defaultMode,
      sources: [
        { serviceAccountToken: { expirationSeconds: 3600 } },
        { downwardAPI: { items: [fields] } },
      ],
    },
  ],
  [
    'ephemeral',
    { volumeClaimTemplate: { spec: {} } },
    { volumeClaimTemplate: { metadata: {}, spec: { volumeMode: 'Filesystem' } } },
  ],
  ['hostPath', {}, { type: '' }],
  ['iscsi', {}, { iscsiInterface: 'default' }],
  ['rbd', {}, { pool: 'rbd', user: 'admin', keyring: '/etc/ceph/keyring' }],
  ['scaleIO', {}, { storageMode: 'ThinProvisioned', fsType: 'xfs' }],
  ['azureDisk', {}, { cachingMode: 'ReadWrite', fsType: 'ext4', kind: 'Shared', readOnly: false }],
])('a volume of type %s', (type, given, filled) => {
  expect(withDefaults({ spec: { volumes: [{ [type]: given }] } }).spec?.volumes).toEqual([
    { [type]: filled },
  ]);
});
