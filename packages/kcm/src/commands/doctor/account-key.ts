import type { Reader } from '@outtree/controller-framework';
import type { Finding } from '@outtree/controller-framework/component';
import { TokenReview } from '@outtree/controller-framework/kinds';
import { readSigningKey, type SigningKey } from '../../controllers/identity/private-key.js';
import { signLegacyToken } from '../../controllers/identity/tokens/legacy-token.js';

const check = 'service account key';
const FLAG = 'service-account-private-key-file';

/** It names no account, so the API server can accept no token for it. */
const NOBODY = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: {} } as Parameters<
  typeof signLegacyToken
>[1];

export async function checkAccountKey(
  flags: Readonly<Record<string, unknown>>,
  reader: Reader | undefined,
): Promise<Finding[]> {
  const path = flags[FLAG] as string;
  if (!path) {
    const message = `--${FLAG} is not set, so no token Secret is filled in`;
    return [{ check, status: 'unchecked', message }];
  }
  const key = readSigningKey(FLAG, path);
  if (!reader) return [];
  if (await isKnown(key, reader))
    return [{ check, status: 'ok', message: 'the API server has its public key' }];
  return [
    {
      check,
      status: 'error',
      message: `the API server does not have the public key of ${path}, and would refuse each token that it signs`,
      remedy: `give --${FLAG} the private half of one of the API server's --service-account-key-file keys`,
    },
  ];
}

/**
 * The manager's stock role may not read the published keys, but it may review tokens. A server
 * that has the key refuses a well-signed token for another cause than one with a broken signature.
 */
async function isKnown(key: SigningKey, reader: Reader): Promise<boolean> {
  const [token, other] = [signLegacyToken(key, NOBODY, ''), signLegacyToken(key, NOBODY, 'other')];
  const unsigned = (jwt: string): string => jwt.slice(0, jwt.lastIndexOf('.'));
  const broken = unsigned(token) + other.slice(unsigned(other).length);
  const [forSigned, forBroken] = await Promise.all(
    [token, broken].map((each) => reader.review(TokenReview, { spec: { token: each } })),
  );
  return forSigned?.status.error !== forBroken?.status.error;
}
