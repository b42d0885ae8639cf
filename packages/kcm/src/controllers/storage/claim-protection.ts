import {
  changed,
  type Controller,
  defineController,
  keyOf,
  reconcileKeys,
  tryEach,
  waitsFor,
} from '@outtree/controller-framework';
import { PersistentVolumeClaim, Pod } from '@outtree/controller-framework/kinds';
import { podsIn } from '../../views/pods.js';
import { claimKeysOf } from './claims.js';
import { type Holder, holdsClaim, isShutDown, needsAttention } from './holds.js';
import { protect } from './protection.js';
import { heldClaimWait } from './protection-waits.js';
import { unusedLoop } from './unused-loop.js';

const FINALIZER = 'kubernetes.io/pvc-protection';
const WRITES_AT_ONCE = 10;

function namespaceIfDue(claim: PersistentVolumeClaim): string | undefined {
  return needsAttention(claim, FINALIZER) ? claim.metadata.namespace : undefined;
}

export const claimProtection: Controller = defineController({
  name: 'persistentvolumeclaim-protection-controller',
  aliases: ['pvc-protection'],
  summary:
    'Holds a PersistentVolumeClaim back from deletion while a scheduled pod uses it, and says when none does.',
  serviceAccount: 'pvc-protection-controller',
  finalizers: [FINALIZER],
  setup({ cache, gates }) {
    const [claims, pods] = [cache.of(PersistentVolumeClaim), podsIn(cache)];
    const [due, users] = [claims.index(namespaceIfDue), pods.index(claimKeysOf)];
    // The key is a namespace, so that many deletions share one live list of its pods.
    const protecting = reconcileKeys()
      .named('pvcprotection')
      .watches(claims, namespaceIfDue)
      .explains({
        kind: PersistentVolumeClaim,
        when: (claim) => needsAttention(claim, FINALIZER),
        keysOf: namespaceIfDue,
      })
      .watches(
        pods,
        ({ metadata: { namespace } }) => (due.count(namespace) > 0 ? namespace : undefined),
        changed(isShutDown),
      )
      .withKey(async (namespace, context) => {
        const { client } = context;
        let livePods: Promise<Pod[]> | undefined;
        await tryEach(due.get(namespace), WRITES_AT_ONCE, (claim) => {
          const holds = (pod: Holder): boolean => holdsClaim(pod, claim);
          const isInUse = async (): Promise<boolean> => {
            let holders: Holder[] = users.get(keyOf(claim)).filter(holds);
            if (holders.length === 0)
              holders = (await (livePods ??= client.list(Pod, { namespace }))).filter(holds);
            if (holders.length > 0) waitsFor(context, heldClaimWait(claim, holders));
            return holders.length > 0;
          };
          return protect(client, PersistentVolumeClaim, claim, FINALIZER, isInUse);
        });
      });
    return gates.enabled('PersistentVolumeClaimUnusedSinceTime')
      ? [protecting, unusedLoop(cache)]
      : protecting;
  },
});
