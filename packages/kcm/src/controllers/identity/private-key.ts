import { createPrivateKey, type KeyObject } from 'node:crypto';
import { UsageError } from '@outtree/controller-framework';
import { readPemFile } from '@outtree/controller-framework/component';

const CURVES: Readonly<Record<string, Curve>> = {
  prime256v1: { name: 'P-256', hashBits: 256 },
  secp384r1: { name: 'P-384', hashBits: 384 },
  secp521r1: { name: 'P-521', hashBits: 512 },
};

interface Curve {
  readonly name: string;
  readonly hashBits: number;
}

export interface SigningKey {
  readonly key: KeyObject;
  /** Absent for RSA. */
  readonly curve?: Curve;
}

/** Reads the RSA or ECDSA key that a flag names. No error quotes the file. */
export function readSigningKey(flagName: string, path: string): SigningKey {
  const pem = readPemFile(flagName, path);
  let key: KeyObject;
  try {
    // Without a passphrase, OpenSSL would ask the terminal for that of an encrypted key.
    key = createPrivateKey({ key: pem, passphrase: '' });
  } catch (cause) {
    throw new UsageError(`--${flagName}: ${path} holds no unencrypted PEM private key`, { cause });
  }
  const curve = CURVES[key.asymmetricKeyDetails?.namedCurve ?? ''];
  if (curve || key.asymmetricKeyType === 'rsa') return { key, curve };
  throw new UsageError(
    `--${flagName}: the key in ${path} must be RSA, or ECDSA on P-256, P-384 or P-521`,
  );
}
