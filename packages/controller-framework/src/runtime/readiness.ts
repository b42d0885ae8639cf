// Pure: whether an object has become what its spec asks, by the conventions that kstatus reads.

import { resourceName, type Kind } from '../kinds/kind.js';
import { findCondition, isConditionTrue } from '../values/condition.js';
import { isDeleting, type KubeObject } from '../values/object.js';

interface Reporting extends KubeObject {
  readonly spec?: {
    readonly replicas?: number;
    readonly type?: string;
    readonly updateStrategy?: {
      readonly type?: string;
      readonly rollingUpdate?: { readonly partition?: number };
    };
  };
  readonly status?: Partial<Record<Count, number>> & {
    readonly phase?: string;
    readonly loadBalancer?: { readonly ingress?: readonly unknown[] };
    readonly conditions?: readonly {
      readonly type: string;
      readonly status: string;
      readonly message?: string;
    }[];
  };
}

type Count =
  | 'observedGeneration'
  | 'replicas'
  | 'updatedReplicas'
  | 'availableReplicas'
  | 'desiredNumberScheduled'
  | 'updatedNumberScheduled'
  | 'numberAvailable';

const WORKLOADS = /^(deployments|statefulsets|replicasets|daemonsets)\.apps$/;

/** What the object still lacks, as the rest of a sentence that begins with its name. */
export function whyUnready(kind: Kind, object: Reporting): string | undefined {
  const { metadata, spec = {}, status = {} } = object;
  const resource = resourceName(kind);
  if (isDeleting(object)) return 'is being deleted';
  const observed = status.observedGeneration ?? (WORKLOADS.test(resource) ? 0 : Infinity);
  if (observed < (metadata.generation ?? 0)) return 'has a change that its controller has not seen';
  if (WORKLOADS.test(resource)) return missingPods(kind, object);
  const conditions = Array.isArray(status.conditions) ? status.conditions : [];
  switch (resource) {
    case 'jobs.batch':
      if (isConditionTrue(conditions, 'Failed')) return 'has failed';
      return isConditionTrue(conditions, 'Complete') ? undefined : 'is not complete';
    case 'persistentvolumeclaims':
      return status.phase === 'Bound' ? undefined : 'is not bound';
    case 'services':
      return spec.type === 'LoadBalancer' && !status.loadBalancer?.ingress?.length
        ? 'has no address'
        : undefined;
  }
  const ready = findCondition<{ type: string; status: string; message?: string }>(
    conditions,
    'Ready',
  );
  if (!ready || ready.status === 'True' || status.phase === 'Succeeded') return undefined;
  return ready.message ? `is not ready: ${ready.message}` : 'is not ready';
}

function missingPods({ kind }: Kind, { spec = {}, status = {} }: Reporting): string | undefined {
  const isDaemon = kind === 'DaemonSet';
  const wanted = (isDaemon ? status.desiredNumberScheduled : spec.replicas) ?? 0;
  const available = (isDaemon ? status.numberAvailable : status.availableReplicas) ?? 0;
  const updated = (isDaemon ? status.updatedNumberScheduled : status.updatedReplicas) ?? 0;
  const { type, rollingUpdate } = spec.updateStrategy ?? {};
  const due =
    kind === 'ReplicaSet' || type === 'OnDelete' ? 0 : wanted - (rollingUpdate?.partition ?? 0);
  if (updated < due) return `has updated ${updated} of ${due} pods`;
  if (available < wanted) return `has ${available} of ${wanted} pods available`;
  return (status.replicas ?? 0) > wanted ? 'has old pods left' : undefined;
}
