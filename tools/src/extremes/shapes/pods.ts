import {
  Pod,
  PodDisruptionBudget,
  ResourceClaim,
  ResourceQuota,
  ResourceSlice,
  Service,
} from '@outtree/controller-framework/kinds';
import {
  CONTAINER,
  DATES,
  entries,
  LABELS,
  MAX_INT32,
  MAX_INT64,
  pod,
  QUANTITIES,
  running,
  times,
} from '../parts.js';
import { DEVICE_REQUEST } from '../samples.js';
import type { Shape } from '../shape.js';

const QUOTA = { spec: { hard: { 'requests.cpu': '1e30000', 'limits.memory': '1e30000' } } };

export const podShapes: readonly Shape[] = [
  {
    name: 'a pod with many tolerations',
    largest: 40_000,
    make: ({ add, size }) =>
      add(Pod, pod({ tolerations: times(size, (key) => ({ key, operator: 'Exists' })) })),
  },
  {
    name: 'a pod that names many Secrets',
    largest: 60_000,
    make: ({ add, size }) =>
      add(
        Pod,
        pod({
          containers: [{ ...CONTAINER, envFrom: times(size, (name) => ({ secretRef: { name } })) }],
        }),
      ),
  },
  {
    name: 'a quota with many scopes over a pod with many sidecars',
    largest: 8000,
    async make({ add, size }) {
      const resources = { requests: { cpu: '1m' } };
      const initContainers = times(size, (name) => ({
        ...CONTAINER,
        name,
        resources,
        restartPolicy: 'Always',
      }));
      await add(
        Pod,
        pod(
          { initContainers },
          {
            initContainerStatuses: times(size, (name) => ({
              name,
              image: '',
              imageID: '',
              ready: true,
              restartCount: 0,
              resources,
            })),
          },
        ),
      );
      await add(ResourceQuota, {
        spec: { hard: { 'requests.cpu': '1' }, scopes: times(size, () => 'NotBestEffort') },
      });
    },
  },
  {
    name: 'a quota with many names over a pod with many resources',
    largest: 8000,
    async make({ add, size }) {
      await add(
        Pod,
        pod({ containers: [{ ...CONTAINER, resources: { limits: entries(size, '1', 'a.io/') } }] }),
      );
      await add(ResourceQuota, {
        spec: {
          hard: { ...entries(size, '1', 'requests.a.io/'), ...entries(size, '1', 'count/') },
        },
      });
    },
  },
  {
    name: 'a quota over pods with the ends of quantity',
    async make({ add }) {
      for (const amount of QUANTITIES)
        await add(
          Pod,
          pod({
            containers: [{ ...CONTAINER, resources: { limits: { cpu: amount, memory: amount } } }],
          }),
        );
      await add(ResourceQuota, QUOTA);
    },
  },
  {
    name: 'pods whose conditions are at the ends of time',
    async make({ add }) {
      for (const lastTransitionTime of DATES)
        await add(
          Pod,
          pod(
            { activeDeadlineSeconds: MAX_INT32 },
            { ...running(1), conditions: [{ type: 'Ready', status: 'True', lastTransitionTime }] },
          ),
        );
      await add(Service, {
        spec: { selector: LABELS, ports: [{ port: 65_535 }], publishNotReadyAddresses: true },
      });
      await add(PodDisruptionBudget, { spec: { minAvailable: 1, selector: {} } });
    },
  },
  {
    name: 'a pod with many device claims',
    largest: 20_000,
    // Until its status says that no claim is needed.
    expects: /create the ResourceClaimTemplate/,
    make: ({ add, size }) =>
      add(
        Pod,
        pod(
          { resourceClaims: times(size, (name) => ({ name, resourceClaimTemplateName: 't' })) },
          { resourceClaimStatuses: times(size, (name) => ({ name })) },
        ),
      ),
  },
  {
    name: 'a tainted device at the ends of int64',
    async make({ add, namespace }) {
      const driver = `${namespace}.example.com`;
      const taint = { key: 'broken', effect: 'NoExecute' };
      for (const generation of [1, MAX_INT64])
        await add(ResourceSlice, {
          spec: {
            driver,
            allNodes: true,
            pool: { name: 'pool', generation, resourceSliceCount: MAX_INT64 },
            devices: [{ name: 'gpu', taints: [taint] }],
          },
        });
      const { metadata } = await add(
        Pod,
        pod({ nodeName: 'none', resourceClaims: [{ name: 'gpu', resourceClaimName: 'gpu' }] }),
      );
      const results = [
        {
          request: 'gpu',
          driver,
          pool: 'pool',
          device: 'gpu',
          tolerations: [{ ...taint, operator: 'Exists', tolerationSeconds: MAX_INT64 }],
        },
      ];
      await add(ResourceClaim, {
        metadata: { name: 'gpu' },
        spec: DEVICE_REQUEST,
        status: {
          allocation: { devices: { results } },
          reservedFor: [{ resource: 'pods', name: metadata.name, uid: metadata.uid }],
        },
      });
    },
  },
];
