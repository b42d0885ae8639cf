import {
  type Cache,
  type Context,
  controllerIn,
  controllerOf,
  type KubeObject,
  type OwnerReference,
  type Store,
} from '@outtree/controller-framework';
import {
  Deployment,
  type PodTemplateSpec,
  ReplicaSet,
  ReplicationController,
  StatefulSet,
} from '@outtree/controller-framework/kinds';
import { MAX_INT32, sumOf } from '../../../numbers.js';
import type { KindFinder } from '../../../scale/kind-finder.js';
import type { PodView } from '../../../views/pods.js';

export interface Workload extends KubeObject {
  readonly spec: { readonly replicas?: number; readonly template?: PodTemplateSpec };
}

/** Tells how many pods the owners of some pods want. */
export class Owners {
  readonly stores: readonly Store<Workload>[];
  readonly #deployments: Store<Deployment>;
  readonly #kinds: Pick<KindFinder, 'scaleOf'>;

  constructor(cache: Cache, kinds: Pick<KindFinder, 'scaleOf'>) {
    this.#kinds = kinds;
    this.#deployments = cache.of(Deployment);
    const others = [cache.of(ReplicaSet), cache.of(StatefulSet), cache.of(ReplicationController)];
    this.stores = [this.#deployments, ...others] as Store<Workload>[];
  }

  /** Pods without a controller add nothing. Throws if an owner cannot be read. */
  async totalScale(pods: readonly PodView[], context: Context): Promise<number> {
    const replicas = new Map<string, number>();
    const seen = new Set<string>();
    for (const pod of pods) {
      const reference = controllerOf(pod);
      if (!reference || seen.has(reference.uid)) continue;
      seen.add(reference.uid);
      const { metadata, spec } =
        this.#cachedOwner(pod) ?? (await this.#liveScale(pod, reference, context));
      replicas.set(metadata.uid, spec?.replicas ?? 0);
    }
    // A status that does not fit would be refused, and the budget would stay as open as it was.
    const total = sumOf([...replicas.values()], (count) => count);
    return Math.min(total, MAX_INT32);
  }

  /** All ReplicaSets of a rollout count as their one Deployment. */
  #cachedOwner(pod: PodView): Workload | undefined {
    const [owner] = this.stores.flatMap((store) => controllerIn(store, pod) ?? []);
    const isPartOfDeployment =
      owner?.kind === 'ReplicaSet' && controllerOf(owner)?.kind === 'Deployment';
    return isPartOfDeployment ? (controllerIn(this.#deployments, owner) ?? owner) : owner;
  }

  async #liveScale(
    pod: PodView,
    reference: OwnerReference,
    context: Context,
  ): Promise<KubeObject & Partial<Workload>> {
    const { scale } = await this.#kinds.scaleOf(context, pod.metadata.namespace, reference);
    if (scale.metadata.uid === reference.uid) return scale;
    throw new Error(`the ${reference.kind} that owned pod ${pod.metadata.name} is gone`);
  }
}
