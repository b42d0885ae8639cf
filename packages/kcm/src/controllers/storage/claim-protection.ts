import {
  changed,
  type Controller,
  defineController,
  keyOf,
  type NamespacedObject,
  reconcileKeys,
} from '@outtree/controller-framework';
import { PersistentVolumeClaim, Pod } from '@outtree/controller-framework/kinds';
import { tryEach } from '../../common/try-each.js';
import { podsIn, type PodView } from '../../views/pods.js';
import { claimKeysOf, mountsClaim } from './claims.js';
import { needsAttention, protect } from './protection.js';

const FINALIZER = 'kubernetes.io/pvc-protection';
const WRITES_AT_ONCE = 10;

type Holder = NamespacedObject & { readonly spec: Pick<PodView['spec'], 'nodeName' | 'volumes'> };

function isShutDown({ metadata }: Holder): boolean {
  return metadata.deletionGracePeriodSeconds === 0;
}

/** A pod that is deleted in the foreground waits for its ephemeral claim, so must let go of it. */
export function holdsClaim(pod: Holder, claim: NamespacedObject): boolean {
  const { nodeName, volumes = [] } = pod.spec;
  return (
    Boolean(nodeName) &&
    volumes.some(
      (volume) => mountsClaim(pod, volume, claim) && !(volume.ephemeral && isShutDown(pod)),
    )
  );
}

function namespaceIfDue(claim: PersistentVolumeClaim): string | undefined {
  return needsAttention(claim, FINALIZER) ? claim.metadata.namespace : undefined;
}

export const claimProtection: Controller = defineController({
  name: 'persistentvolumeclaim-protection-controller',
  aliases: ['pvc-protection'],
  summary: 'Holds a PersistentVolumeClaim back from deletion while a scheduled pod uses it.',
  serviceAccount: 'pvc-protection-controller',
  setup({ cache }) {
    const [claims, pods] = [cache.of(PersistentVolumeClaim), podsIn(cache)];
    const [due, users] = [claims.index(namespaceIfDue), pods.index(claimKeysOf)];
    // The key is a namespace, so that many deletions share one live list of its pods.
    return reconcileKeys()
      .named('pvcprotection')
      .watches(claims, namespaceIfDue)
      .watches(
        pods,
        ({ metadata: { namespace } }) => (due.count(namespace) > 0 ? namespace : undefined),
        changed(isShutDown),
      )
      .withKey(async (namespace, { client }) => {
        let livePods: Promise<Pod[]> | undefined;
        await tryEach(due.get(namespace), WRITES_AT_ONCE, (claim) => {
          const holds = (pod: Holder): boolean => holdsClaim(pod, claim);
          const isInUse = async (): Promise<boolean> => {
            if (users.get(keyOf(claim)).some(holds)) return true;
            return (await (livePods ??= client.list(Pod, { namespace }))).some(holds);
          };
          return protect(client, PersistentVolumeClaim, claim, FINALIZER, isInUse);
        });
      });
  },
});
