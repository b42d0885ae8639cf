/** The value of `--cloud-provider` that leaves the cloud to a cloud controller manager. */
export const EXTERNAL_PROVIDER = 'external';

export const Labels = {
  instanceType: 'node.kubernetes.io/instance-type',
  zone: 'topology.kubernetes.io/zone',
  region: 'topology.kubernetes.io/region',
  betaInstanceType: 'beta.kubernetes.io/instance-type',
  betaZone: 'failure-domain.beta.kubernetes.io/zone',
  betaRegion: 'failure-domain.beta.kubernetes.io/region',
  excludeFromLoadBalancers: 'node.kubernetes.io/exclude-from-external-load-balancers',
} as const;

export const Annotations = {
  providedNodeIp: 'alpha.kubernetes.io/provided-node-ip',
  loadBalancerSourceRanges: 'service.beta.kubernetes.io/load-balancer-source-ranges',
} as const;

export const Taints = {
  uninitialized: 'node.cloudprovider.kubernetes.io/uninitialized',
  shutdown: 'node.cloudprovider.kubernetes.io/shutdown',
  toBeDeletedByAutoscaler: 'ToBeDeletedByClusterAutoscaler',
} as const;

export const LOAD_BALANCER_FINALIZER = 'service.kubernetes.io/load-balancer-cleanup';

/** A Service has this while a change is held. Its message has the `doubt` of each such change. */
export const CHANGE_HELD_CONDITION = 'LoadBalancerChangeHeld';

/** The controllers that run in a cloud controller manager, and that the other manager only names. */
export const CloudControllers = {
  nodeLifecycle: { name: 'cloud-node-lifecycle-controller', aliases: ['cloud-node-lifecycle'] },
  route: { name: 'node-route-controller', aliases: ['route'] },
  service: { name: 'service-lb-controller', aliases: ['service'] },
} as const;
