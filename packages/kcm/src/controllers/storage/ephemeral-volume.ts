import {
  type Controller,
  controllerOf,
  defineController,
  flag,
  isAlreadyExists,
  isNamespaceGone,
  keyOf,
  messageOf,
  reconcileKeys,
} from '@outtree/controller-framework';
import { PersistentVolumeClaim } from '@outtree/controller-framework/kinds';
import { podsIn } from '../../views/pods.js';
import { claimKeysOf } from './claims.js';
import { ephemeralClaimsOf, keyIfEphemeral, stepForClaim } from './ephemeral-claims.js';

export const ephemeralVolume: Controller = defineController({
  name: 'ephemeral-volume-controller',
  aliases: ['ephemeral-volume'],
  summary: "Creates the claim behind each of a pod's generic ephemeral volumes.",
  serviceAccount: 'ephemeral-volume-controller',
  eventSource: 'ephemeral_volume',
  flags: { 'concurrent-ephemeralvolume-syncs': flag.workers(5, 'pods with ephemeral volumes') },
  setup({ cache, flags, metrics }) {
    const [claims, pods] = [cache.of(PersistentVolumeClaim), podsIn(cache)];
    const users = pods.index(claimKeysOf);
    const attempts = metrics.counter({
      name: 'ephemeral_volume_controller_create_total',
      help: 'Attempts to create the claim of an ephemeral volume.',
    });
    const failures = metrics.counter({
      name: 'ephemeral_volume_controller_create_failures_total',
      help: 'Failed attempts to create the claim of an ephemeral volume.',
    });
    return reconcileKeys()
      .named('ephemeral_volume')
      .workers(flags['concurrent-ephemeralvolume-syncs'])
      .watches(pods, keyIfEphemeral, () => false)
      .watches(
        claims,
        (claim) => users.get(keyOf(claim)).flatMap(keyIfEphemeral),
        (before, after) => controllerOf(before)?.uid !== controllerOf(after)?.uid,
      )
      .withKey(async (key, { client, events }) => {
        const pod = pods.get(key);
        if (!pod) return;
        for (const wanted of ephemeralClaimsOf(pod)) {
          const { name } = wanted.metadata;
          const step = stepForClaim(pod, claims.get(wanted.metadata));
          if (step === 'refuse') {
            const message = `Claim ${name} was not made for this pod; delete it, or rename the volume`;
            events.warning(pod, 'FailedBinding', message);
          }
          if (step !== 'create') continue;
          attempts.inc();
          await client
            .because('ClaimMissing', pod)
            .create(PersistentVolumeClaim, wanted)
            .catch((error: unknown) => {
              failures.inc();
              if (isNamespaceGone(error) || isAlreadyExists(error)) return;
              events.warning(
                pod,
                'FailedBinding',
                `Cannot create claim ${name}: ${messageOf(error)}`,
              );
              throw error;
            });
        }
      });
  },
});
