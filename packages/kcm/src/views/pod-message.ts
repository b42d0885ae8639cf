import type * as api from '@outtree/controller-framework/kinds';
import {
  counter,
  int32,
  int64,
  labelSelector,
  listOf,
  metadata,
  partOf,
  quantities,
  someText,
  text,
  time,
  unlessZero,
  type ValueOf,
  wholeOf,
} from '@outtree/controller-framework/protobuf';
import { inlinedReference, reference, volumeMessage } from './volume-message.js';

const resources = partOf<api.ResourceRequirements>()({
  limits: [1, quantities],
  requests: [2, quantities],
});

const port = wholeOf<api.ContainerPort>({
  name: [1, someText],
  hostPort: [2, unlessZero(int32)],
  containerPort: [3, int32],
  protocol: [4, someText],
  hostIP: [5, someText],
});

const env = listOf(
  partOf<api.EnvVar>()({
    valueFrom: [3, partOf<api.EnvVarSource>()({ secretKeyRef: [4, inlinedReference] })],
  }),
);
const envFrom = listOf(partOf<api.EnvFromSource>()({ secretRef: [3, inlinedReference] }));

const container = partOf<api.Container>()({
  name: [1, text],
  ports: [6, listOf(port)],
  env: [7, env],
  resources: [8, resources],
  envFrom: [19, envFrom],
  restartPolicy: [24, text],
});

const nodeRequirement = wholeOf<api.NodeSelectorRequirement>({
  key: [1, text],
  operator: [2, text],
  values: [3, listOf(text)],
});

const nodeAffinity = partOf<api.NodeAffinity>()({
  requiredDuringSchedulingIgnoredDuringExecution: [
    1,
    partOf<api.NodeSelector>()({
      nodeSelectorTerms: [
        1,
        listOf(partOf<api.NodeSelectorTerm>()({ matchFields: [2, listOf(nodeRequirement)] })),
      ],
    }),
  ],
});

const podTerm = partOf<api.PodAffinityTerm>()({
  namespaces: [2, listOf(text)],
  namespaceSelector: [4, labelSelector],
});

const podAffinity = partOf<api.PodAffinity>()({
  requiredDuringSchedulingIgnoredDuringExecution: [1, listOf(podTerm)],
  preferredDuringSchedulingIgnoredDuringExecution: [
    2,
    listOf(partOf<api.WeightedPodAffinityTerm>()({ podAffinityTerm: [2, podTerm] })),
  ],
});

const toleration = wholeOf<api.Toleration>({
  key: [1, someText],
  operator: [2, someText],
  value: [3, someText],
  effect: [4, someText],
  tolerationSeconds: [5, int64],
});

const resourceClaim = wholeOf<api.PodResourceClaim>({
  name: [1, text],
  resourceClaimName: [3, text],
  resourceClaimTemplateName: [4, text],
});

const spec = partOf<api.PodSpec>()({
  volumes: [1, listOf(volumeMessage)],
  containers: [2, listOf(container)],
  activeDeadlineSeconds: [5, int64],
  nodeName: [10, someText],
  imagePullSecrets: [15, listOf(reference)],
  hostname: [16, someText],
  subdomain: [17, someText],
  affinity: [
    18,
    partOf<api.Affinity>()({
      nodeAffinity: [1, nodeAffinity],
      podAffinity: [2, podAffinity],
      podAntiAffinity: [3, podAffinity],
    }),
  ],
  initContainers: [20, listOf(container)],
  tolerations: [22, listOf(toleration)],
  priorityClassName: [24, someText],
  overhead: [32, quantities],
  ephemeralContainers: [
    34,
    listOf(partOf<api.EphemeralContainer>()({ env: [1, 7, env], envFrom: [1, 19, envFrom] })),
  ],
  resourceClaims: [39, listOf(resourceClaim)],
  resources: [40, resources],
});

const condition = wholeOf<api.PodCondition>({
  type: [1, text],
  status: [2, text],
  lastProbeTime: [3, time],
  lastTransitionTime: [4, time],
  reason: [5, someText],
  message: [6, someText],
  observedGeneration: [7, unlessZero(counter)],
});

const containerStatus = partOf<api.ContainerStatus>()({
  name: [1, text],
  state: [
    2,
    partOf<api.ContainerState>()({
      running: [2, partOf<api.ContainerStateRunning>()({})],
      terminated: [
        3,
        partOf<api.ContainerStateTerminated>()({ exitCode: [1, int32], finishedAt: [6, time] }),
      ],
    }),
  ],
  restartCount: [5, int32],
  allocatedResources: [10, quantities],
  resources: [11, resources],
});

const status = partOf<api.PodStatus>()({
  phase: [1, someText],
  conditions: [2, listOf(condition)],
  reason: [4, someText],
  startTime: [7, time],
  containerStatuses: [8, listOf(containerStatus)],
  initContainerStatuses: [10, listOf(containerStatus)],
  podIPs: [12, listOf(wholeOf<api.PodIP>({ ip: [1, text] }))],
  resourceClaimStatuses: [
    15,
    listOf(wholeOf<api.PodResourceClaimStatus>({ name: [1, text], resourceClaimName: [2, text] })),
  ],
});

/** The fields of a Pod that its projection is made from, by their numbers in protobuf. */
export const podMessage = partOf<api.Pod>()({
  metadata: [1, metadata],
  spec: [2, spec],
  status: [3, status],
});

export type SpecRead = ValueOf<typeof spec>;
export type ContainerRead = ValueOf<typeof container>;
export type ContainerStatusRead = ValueOf<typeof containerStatus>;
export type PodRead = ValueOf<typeof podMessage>;
