import {
  type Context,
  type Controller,
  defineController,
  flag,
  keyOf,
  type Loop,
  type NamespacedObject,
  reconcile,
  reconcileKeys,
  skip,
  type Store,
} from '@outtree/controller-framework';
import { afterDeletion } from '@outtree/controller-framework/component';
import { Secret, ServiceAccount } from '@outtree/controller-framework/kinds';
import { LastGood } from '../last-good.js';
import { readSigningKey, type SigningKey } from '../private-key.js';
import { RootCa, rootCaFlags } from '../root-ca.js';
import { accountNameOf, accountsIn, ifHolder, listsSecret, TOKEN_SECRETS } from './accounts.js';
import { filled, fillingOf, isFilled } from './filling.js';
import { signLegacyToken } from './legacy-token.js';

const KEY_FLAG = 'service-account-private-key-file';

interface Issuer {
  /** It is reloaded for each token. */
  readonly key: LastGood<SigningKey>;
  readonly rootCa: RootCa;
}

export const serviceAccountToken: Controller = defineController({
  name: 'serviceaccount-token-controller',
  aliases: ['serviceaccount-token'],
  summary: 'Fills in ServiceAccount token Secrets, and deletes those whose account is gone.',
  removals: {
    AccountGone: 'A token Secret whose ServiceAccount is gone.',
  },
  flags: {
    ...rootCaFlags,
    [KEY_FLAG]: flag.string(
      '',
      'The PEM key, RSA or ECDSA, that signs the tokens in Secrets. Without it none is made.',
    ),
    'concurrent-serviceaccount-token-syncs': flag.workers(5, 'token Secrets'),
  },
  setup(setup) {
    const { cache, flags } = setup;
    if (!flags[KEY_FLAG]) return skip(`--${KEY_FLAG} is not set`);
    const issuer = {
      key: new LastGood('the ServiceAccount key', () => readSigningKey(KEY_FLAG, flags[KEY_FLAG])),
      rootCa: new RootCa(setup),
    };
    const accounts = accountsIn(cache);
    const secrets = cache.of(Secret, { ...TOKEN_SECRETS, project: fillingOf });
    const workers = flags['concurrent-serviceaccount-token-syncs'];
    const tokens = reconcile(secrets)
      .named('serviceaccount_tokens_secret')
      .workers(workers)
      .references(accounts, accountNameOf, () => false)
      .onStart(issuer.rootCa.queuing(() => secrets.keys()))
      .with(async (secret, context) => {
        const account = ifHolder(accounts.get(accountNameOf(secret)), secret);
        if (!account || !isFilled(secret, issuer.rootCa.value))
          await fillOrDelete(secret, issuer, context);
      });
    return [tokens, forgetDeleted(secrets, workers)];
  },
});

async function fillOrDelete(
  cached: NamespacedObject,
  { key, rootCa }: Issuer,
  { client, log }: Context,
): Promise<void> {
  const secret = await client.get(Secret, cached.metadata);
  if (secret?.metadata.uid !== cached.metadata.uid) return;
  const account = ifHolder(await client.get(ServiceAccount, accountNameOf(secret)), secret);
  if (!account) {
    await client.because('AccountGone').delete(Secret, secret, { ifUnchanged: true });
    return;
  }
  const ca = rootCa.value;
  if (isFilled(fillingOf(secret), ca)) return;
  const sign = (): string => signLegacyToken(key.reload(log), account, secret.metadata.name);
  await client.because('TokenIncomplete').update(Secret, filled(secret, account, ca, sign));
}

/** Takes a deleted Secret off its account's list. One that never existed stays on it. */
function forgetDeleted(secrets: Store<NamespacedObject>, workers: number): Loop {
  const loop = reconcileKeys().named('serviceaccount_tokens_service').workers(workers);
  return afterDeletion(loop, secrets, keyOf, async (secret, { client }) => {
    if (secrets.get(secret.metadata)) return;
    const { name } = secret.metadata;
    const account = ifHolder(await client.get(ServiceAccount, accountNameOf(secret)), secret);
    if (!account || !listsSecret(account, name)) return;
    const remaining = account.secrets?.filter((reference) => reference.name !== name);
    await client
      .because('SecretGone', secret)
      .update(ServiceAccount, { ...account, secrets: remaining });
  });
}
