import {
  type Controller,
  defineController,
  keyOf,
  reconcileKeys,
} from '@outtree/controller-framework';
import { PersistentVolume, PersistentVolumeClaim } from '@outtree/controller-framework/kinds';
import { claimRefKey } from './claims.js';
import { awaitsExpansion, handOver } from './expansion.js';
import { NoticeBoard } from './notices.js';

export const expander: Controller = defineController({
  name: 'persistentvolume-expander-controller',
  aliases: ['persistentvolume-expander'],
  summary: 'Hands a claim that asks for more storage to the resizer of its CSI driver.',
  serviceAccount: 'expand-controller',
  eventSource: 'volume_expand',
  setup({ cache, gates }) {
    const isNormal = gates.enabled('ExternalExpandingIsNormal');
    const [volumes, claims] = [cache.of(PersistentVolume), cache.of(PersistentVolumeClaim)];
    const board = new NoticeBoard();
    return reconcileKeys()
      .named('volume_expand')
      .watches(claims, keyOf)
      .watches(volumes, claimRefKey)
      .withKey(async (key, context) => {
        const claim = claims.get(key);
        const volume = volumes.get(claim?.spec.volumeName ?? '');
        if (!claim || !volume || !awaitsExpansion(claim, volume))
          return board.show(key, [], context);
        const { annotations, notice } = handOver(claim, volume, isNormal);
        if (annotations) {
          // The stock role may write only through the status.
          const patch = { metadata: { annotations } };
          await context.client
            .because('ExpansionRequested')
            .patch(PersistentVolumeClaim, claim, patch, {
              subresource: 'status',
            });
        }
        return board.show(key, [notice], context);
      });
  },
});
