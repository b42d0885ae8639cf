import { expect, it } from 'vitest';
import {
  ConfigMap,
  DaemonSet,
  Deployment,
  Job,
  PersistentVolumeClaim,
  Pod,
  ReplicaSet,
  Service,
  StatefulSet,
} from '../kinds/index.js';
import type { Kind } from '../kinds/kind.js';
import { whyUnready } from './readiness.js';

const all = { observedGeneration: 2, replicas: 3, updatedReplicas: 3, availableReplicas: 3 };
const daemons = {
  observedGeneration: 2,
  desiredNumberScheduled: 2,
  updatedNumberScheduled: 2,
  numberAvailable: 2,
};
const having = (type: string, status: string, message?: string) => ({
  conditions: [{ type, status, message }],
});

it.each<[Kind, object, object | undefined, string | undefined]>([
  [ConfigMap, {}, undefined, undefined],
  [Deployment, {}, all, undefined],
  [Deployment, {}, {}, 'has a change that its controller has not seen'],
  [Deployment, {}, { ...all, updatedReplicas: 1 }, 'has updated 1 of 3 pods'],
  [Deployment, {}, { ...all, availableReplicas: undefined }, 'has 0 of 3 pods available'],
  [Deployment, {}, { ...all, replicas: 4 }, 'has old pods left'],
  [Deployment, { replicas: 0 }, { observedGeneration: 2 }, undefined],
  [ReplicaSet, {}, { ...all, updatedReplicas: undefined }, undefined],
  [
    StatefulSet,
    { updateStrategy: { rollingUpdate: { partition: 2 } } },
    { ...all, updatedReplicas: 1 },
    undefined,
  ],
  [
    StatefulSet,
    { updateStrategy: { type: 'OnDelete' } },
    { ...all, updatedReplicas: 0 },
    undefined,
  ],
  [DaemonSet, {}, daemons, undefined],
  [DaemonSet, {}, { ...daemons, numberAvailable: 1 }, 'has 1 of 2 pods available'],
  [Job, {}, {}, 'is not complete'],
  [Job, {}, having('Failed', 'True'), 'has failed'],
  [Job, {}, having('Complete', 'True'), undefined],
  [PersistentVolumeClaim, {}, { phase: 'Pending' }, 'is not bound'],
  [PersistentVolumeClaim, {}, { phase: 'Bound' }, undefined],
  [Service, {}, {}, undefined],
  [Service, { type: 'LoadBalancer' }, {}, 'has no address'],
  [Service, { type: 'LoadBalancer' }, { loadBalancer: { ingress: [{}] } }, undefined],
  [Pod, {}, having('Ready', 'True'), undefined],
  [Pod, {}, having('Ready', 'False', 'no image'), 'is not ready: no image'],
  [Pod, {}, having('Ready', 'Unknown'), 'is not ready'],
  [Pod, {}, { ...having('Ready', 'False'), phase: 'Succeeded' }, undefined],
  [Pod, {}, { observedGeneration: 1 }, 'has a change that its controller has not seen'],
  [Pod, {}, { conditions: 'fine' }, undefined],
])('case %#', (kind, spec, status, lack) => {
  const object = { metadata: { generation: 2 }, spec: { replicas: 3, ...spec }, status };
  expect(whyUnready(kind, object as never)).toBe(lack);
});

it('counts an object that is being deleted as not ready', () => {
  expect(whyUnready(ConfigMap, { metadata: { deletionTimestamp: 'now' } } as never)).toBe(
    'is being deleted',
  );
});
