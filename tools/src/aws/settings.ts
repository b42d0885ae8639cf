import { DEFAULT_CLUSTER_ID } from './cluster.js';
import { defaultPolicy, type PolicyName } from './iam/policies.js';

/** A target that has had its first health checks. */
export interface CheckedTarget {
  /** The target group's name. */
  readonly targetGroup: string;
  readonly id: string;
  readonly port: number;
  readonly checkProtocol: string;
  readonly checkPort: number;
  readonly checkPath?: string;
}

/**
 * What differs between real accounts, or from one day to the next. A test may change it.
 * Raising a duration slows only what begins afterwards, and lowering it also ends what has begun.
 * So `Infinity` holds new things in their state until the test sets 0.
 */
export interface AccountSettings {
  /** Inbound rules of a security group, for each IP family. */
  rulesPerGroup: number;
  groupsPerLoadBalancer: number;
  networkLoadBalancers: number;
  listenersPerNlb: number;
  /** Without the listeners' default certificates. */
  certificatesPerNlb: number;
  targetGroups: number;
  targetsPerGroup: number;
  targetsPerNlb: number;
  /** With cross-zone load balancing, this is the limit for all zones together. */
  targetsPerZone: number;

  /** How long a new NLB is `provisioning`. */
  provisioningMs: number;
  /** How long a target is `initial`, from when it is registered and a listener uses its group. */
  targetInitialMs: number;
  /** How long a removed target is `draining`, at most its group's deregistration delay. */
  targetDrainingMs: number;
  /** How long a deleted NLB keeps its Elastic IPs. */
  addressHeldMs: number;
  /** How many deletes of a security group are refused after its load balancer has gone. */
  refusalsAfterRelease: number;

  /** Which targets are `unhealthy`. */
  failsHealthCheck: (target: CheckedTarget) => boolean;
  /** The names of the NLBs that are part of an endpoint service. */
  endpointServices: readonly string[];
  /** Zones that no NLB can enter. */
  unsupportedZones: readonly string[];
  /** Refuses every SetSubnets. */
  capacityReservationPending: boolean;

  /** The IAM policy of the program under test. */
  policy: PolicyName;
  /** The clusters that it has this policy for. `createCluster` adds its own. */
  policyClusters: readonly string[];
  /** How long a new resource's tags meet no condition of a policy. */
  tagsUnseenMs: number;
  /** If not, creating a load balancer takes the rights that an account's first one does. */
  hasElbServiceRole: boolean;
}

export function defaultSettings(): AccountSettings {
  return {
    rulesPerGroup: 60,
    groupsPerLoadBalancer: 5,
    networkLoadBalancers: 50,
    listenersPerNlb: 50,
    certificatesPerNlb: 25,
    targetGroups: 3000,
    targetsPerGroup: 1000,
    targetsPerNlb: 3000,
    targetsPerZone: 500,
    provisioningMs: 0,
    targetInitialMs: 0,
    targetDrainingMs: 0,
    addressHeldMs: 0,
    refusalsAfterRelease: 1,
    failsHealthCheck: () => false,
    endpointServices: [],
    unsupportedZones: [],
    capacityReservationPending: false,
    policy: defaultPolicy(),
    policyClusters: [DEFAULT_CLUSTER_ID],
    tagsUnseenMs: 0,
    hasElbServiceRole: true,
  };
}

/** A passing state, with the duration that the settings gave it when it began. */
export interface Phase {
  readonly since: number;
  readonly ms: number;
}

export function begin(ms: number): Phase {
  return { since: performance.now(), ms };
}

export function isOver({ since, ms }: Phase, msNow: number): boolean {
  return performance.now() - since >= Math.min(ms, msNow);
}
