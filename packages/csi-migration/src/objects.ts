// The parts of Kubernetes objects that translation reads. Objects from the API server fit as they
// are, and keep their other fields.

export type StringMap = Readonly<Record<string, string>>;

export interface EbsSource {
  readonly volumeID: string;
  readonly fsType?: string;
  readonly partition?: number;
  readonly readOnly?: boolean;
}

export interface CsiSource {
  readonly driver: string;
  readonly volumeHandle: string;
  readonly fsType?: string;
  readonly readOnly?: boolean;
  readonly volumeAttributes?: StringMap;
}

export interface NodeRequirement {
  readonly key: string;
  readonly operator: string;
  readonly values?: readonly string[];
}

export interface NodeTerm {
  readonly matchExpressions?: readonly NodeRequirement[];
  readonly matchFields?: readonly NodeRequirement[];
}

export interface PersistentVolume {
  readonly metadata?: { readonly name?: string; readonly labels?: StringMap };
  readonly spec?: {
    readonly capacity?: unknown;
    readonly awsElasticBlockStore?: EbsSource;
    readonly csi?: CsiSource;
    readonly nodeAffinity?: {
      readonly required?: { readonly nodeSelectorTerms: readonly NodeTerm[] };
    };
  };
}

/** An entry of a Pod's `spec.volumes`. */
export interface InlineVolume {
  readonly name?: string;
  readonly awsElasticBlockStore?: EbsSource;
}

export interface TopologyTerm {
  readonly matchLabelExpressions?: readonly {
    readonly key: string;
    readonly values: readonly string[];
  }[];
}

export interface StorageClass {
  readonly provisioner: string;
  readonly parameters?: StringMap;
  readonly allowedTopologies?: readonly TopologyTerm[];
}

export interface CsiNode {
  readonly metadata?: { readonly name?: string; readonly annotations?: StringMap };
  readonly spec?: { readonly drivers?: readonly { readonly name: string }[] | null };
}
