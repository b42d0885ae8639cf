// The parts of Kubernetes objects that a provider may read. Objects from the API server fit as
// they are.

export type StringMap = Readonly<Record<string, string>>;

export interface CloudNode {
  readonly metadata: {
    readonly name: string;
    readonly labels?: StringMap;
    readonly annotations?: StringMap;
  };
  readonly spec?: {
    readonly providerID?: string;
    readonly taints?: readonly { readonly key: string }[];
  };
  readonly status?: { readonly addresses?: readonly NodeAddress[] };
}

export interface NodeAddress {
  /** `InternalIP`, `ExternalIP`, `InternalDNS`, `ExternalDNS` or `Hostname`. */
  readonly type: string;
  readonly address: string;
}

export interface CloudService {
  readonly metadata: {
    readonly name: string;
    readonly namespace: string;
    readonly uid: string;
    readonly annotations?: StringMap;
  };
  readonly spec?: {
    readonly type?: string;
    readonly ports?: readonly ServicePort[];
    readonly externalTrafficPolicy?: string;
    readonly healthCheckNodePort?: number;
    readonly ipFamilies?: readonly string[];
    readonly loadBalancerIP?: string;
    readonly loadBalancerSourceRanges?: readonly string[];
    readonly sessionAffinity?: string;
  };
  readonly status?: {
    readonly loadBalancer?: { readonly ingress?: readonly Ingress[] };
    readonly conditions?: readonly { readonly type: string; readonly message?: string }[];
  };
}

export interface ServicePort {
  readonly name?: string;
  readonly protocol?: string;
  readonly port: number;
  readonly nodePort?: number;
}

/** One address of a load balancer, as in a Service's status. */
export interface Ingress {
  readonly hostname?: string;
  readonly ip?: string;
  readonly ipMode?: string;
}
