import {
  type Cache,
  changed,
  ignoring,
  isNotFound,
  keyOf,
  type Loop,
  reconcileKeys,
  requeueAfter,
  tryEach,
} from '@outtree/controller-framework';
import { PersistentVolumeClaim, Pod } from '@outtree/controller-framework/kinds';
import { podsIn, type PodView, projectPod } from '../../views/pods.js';
import { claimKeysOf } from './claims.js';
import { hasStopped, misreports, statusWithUse, usesClaim } from './unused.js';

const WRITES_AT_ONCE = 10;
/** Bounds the age of the live list, and the wait of a claim that comes into use meanwhile. */
const BATCH = 100;
const NEXT_BATCH_MS = 100;

/** Keeps each claim's `Unused` condition true to its pods. */
export function unusedLoop(cache: Cache): Loop {
  const [claims, pods] = [cache.of(PersistentVolumeClaim), podsIn(cache)];
  const users = pods.index(claimKeysOf);
  const showsUse = (claim: PersistentVolumeClaim): boolean =>
    users.get(keyOf(claim)).some((pod) => usesClaim(pod, claim));
  const namespaceIfDue = (claim: PersistentVolumeClaim | undefined): string | undefined =>
    claim && misreports(claim, showsUse(claim)) ? claim.metadata.namespace : undefined;

  // The key is a namespace, so that many claims share one live list of its pods.
  return reconcileKeys()
    .named('pvcprotection_unused')
    .watches(claims, namespaceIfDue)
    .watches(
      pods,
      (pod) => (claimKeysOf(pod).length > 0 ? pod.metadata.namespace : undefined),
      changed((pod) => [pod.metadata.uid, hasStopped(pod)]),
    )
    .foldBursts()
    .withKey(async (namespace, { client, clock }) => {
      const due = claims
        .inNamespace(namespace)
        .filter(namespaceIfDue)
        .sort((a, b) => Number(showsUse(b)) - Number(showsUse(a)));
      let livePods: Promise<PodView[]> | undefined;
      const listPods = async (): Promise<PodView[]> =>
        (await client.list(Pod, { namespace })).map((pod) => ({ ...pod, ...projectPod(pod) }));
      await tryEach(due.slice(0, BATCH), WRITES_AT_ONCE, async (claim) => {
        const isUsed =
          showsUse(claim) || (await (livePods ??= listPods())).some((pod) => usesClaim(pod, claim));
        if (!misreports(claim, isUsed)) return;
        await client
          .updateStatus(PersistentVolumeClaim, claim, statusWithUse(claim, isUsed, clock.now()))
          .catch(ignoring(isNotFound));
      });
      return due.length > BATCH ? requeueAfter(NEXT_BATCH_MS) : undefined;
    });
}
