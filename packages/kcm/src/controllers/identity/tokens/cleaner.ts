import { type Controller, defineController, flag, reconcile } from '@outtree/controller-framework';
import { ConfigMap, Secret } from '@outtree/controller-framework/kinds';
import { podsIn } from '../../../views/pods.js';
import { accountNameOf, accountsIn, TOKEN_SECRETS } from './accounts.js';
import { DAY_MS, dayOf, INVALID_SINCE, retirementOf } from './retirement.js';

const TRACKING = {
  namespace: 'kube-system',
  name: 'kube-apiserver-legacy-service-account-token-tracking',
};

export const legacyTokenCleaner: Controller = defineController({
  name: 'legacy-serviceaccount-token-cleaner-controller',
  aliases: ['legacy-service-account-token-cleaner'],
  summary: 'Invalidates, and later deletes, generated token Secrets that nothing uses.',
  serviceAccount: 'legacy-service-account-token-cleaner',
  removals: {
    TokenUnused: 'A generated token Secret that has stayed unused since it was invalidated.',
  },
  flags: {
    'legacy-service-account-token-clean-up-period': flag.duration(
      '8760h0m0s',
      'How long a generated token goes unused before it is invalidated, and then again before it is deleted.',
      { min: 1 },
    ),
  },
  setup({ cache, flags }) {
    const [accounts, pods] = [accountsIn(cache), podsIn(cache)];
    const tracking = cache.of(ConfigMap, {
      namespace: TRACKING.namespace,
      fieldSelector: { 'metadata.name': TRACKING.name },
    });
    return reconcile(cache.metadataOf(Secret, TOKEN_SECRETS))
      .named('legacy_token_cleaner')
      .when(() => false)
      .resyncEvery(DAY_MS)
      .with(async (secret, { client, clock, log }) => {
        const now = clock.now();
        const step = retirementOf(secret, {
          account: accounts.get(accountNameOf(secret)),
          pods: () => pods.inNamespace(secret.metadata.namespace),
          trackedSince: tracking.get(TRACKING)?.data?.since,
          periodMs: flags['legacy-service-account-token-clean-up-period'],
          now,
        });
        // Each use relabels the Secret, so a write on this version cannot hit a token in use.
        if (step === 'invalidate') {
          const labels = { [INVALID_SINCE]: dayOf(now) };
          await client
            .because('TokenUnused')
            .patch(Secret, secret, { metadata: { labels } }, { ifUnchanged: true });
          log.info('Invalidated an unused token');
        } else if (step === 'delete') {
          await client.because('TokenUnused').delete(Secret, secret, { ifUnchanged: true });
          log.info('Deleted an unused token');
        }
      });
  },
});
