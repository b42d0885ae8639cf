import { getOrCreate, type KubeObject } from '@outtree/controller-framework';

/** Which autoscalers selected which pods in their last pass. Two on one pod would fight. */
export class PodClaims {
  readonly #podsOf = new Map<string, readonly string[]>();
  readonly #claimants = new Map<string, Set<string>>();

  /** Replaces this autoscaler's claim, and returns another that has one of the pods too. */
  claim(key: string, pods: readonly KubeObject[]): string | undefined {
    this.release(key);
    const uids = pods.map(({ metadata }) => metadata.uid);
    const [rival] = uids.flatMap((uid) => [...(this.#claimants.get(uid) ?? [])]);
    for (const uid of uids) getOrCreate(this.#claimants, uid, () => new Set()).add(key);
    this.#podsOf.set(key, uids);
    return rival;
  }

  release(key: string): void {
    for (const uid of this.#podsOf.get(key) ?? []) {
      const keys = this.#claimants.get(uid);
      if (keys?.delete(key) && keys.size === 0) this.#claimants.delete(uid);
    }
    this.#podsOf.delete(key);
  }
}
