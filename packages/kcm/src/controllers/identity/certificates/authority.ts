import type { X509Certificate } from 'node:crypto';
import { type Flag, flag, UsageError } from '@outtree/controller-framework';
import { readCertificates } from '@outtree/controller-framework/component';
import { LastGood } from '../last-good.js';
import { readSigningKey, type SigningKey } from '../private-key.js';
import { type Signer, SIGNERS } from './policy.js';

const COMMON = 'cluster-signing';

export interface Authority extends SigningKey {
  readonly certificate: X509Certificate;
}

type Paths = Readonly<Record<`${string}-file`, string>>;

function fileFlags(prefix: string, signs: string): [string, Flag<string>][] {
  return [
    [`${prefix}-cert-file`, flag.string('', `The PEM certificate of the CA that signs ${signs}.`)],
    [`${prefix}-key-file`, flag.string('', `The PEM key of the CA that signs ${signs}.`)],
  ];
}

export const authorityFlags: Readonly<Record<`${string}-file`, Flag<string>>> = Object.fromEntries([
  ...fileFlags(COMMON, 'for all four signers, none of which may then have its own'),
  ...SIGNERS.flatMap(({ name, flagName }) => fileFlags(`${COMMON}-${flagName}`, `for ${name}`)),
]);

export interface ConfiguredSigner extends Signer {
  /** It is reloaded for each certificate, so a new CA counts at once. */
  readonly authority: LastGood<Authority>;
}

function readAuthority(paths: Paths, prefix: string): Authority {
  const [certFlag, keyFlag] = [`${prefix}-cert-file`, `${prefix}-key-file`] as const;
  const [certPath, keyPath] = [paths[certFlag], paths[keyFlag]];
  if (!certPath || !keyPath)
    throw new UsageError(`--${certFlag} and --${keyFlag} must be given together`);
  const [certificate, ...others] = readCertificates(certFlag, certPath).certificates;
  if (!certificate || others.length > 0)
    throw new UsageError(`--${certFlag}: ${certPath} must hold one certificate, the CA's`);
  const key = readSigningKey(keyFlag, keyPath);
  if (!certificate.checkPrivateKey(key.key))
    throw new UsageError(`--${keyFlag}: ${keyPath} is not the key of ${certPath}`);
  return { ...key, certificate };
}

/** The signers that the flags give a CA. */
export function configuredSigners(paths: Paths): ConfiguredSigner[] {
  const open = (prefix: string): LastGood<Authority> =>
    new LastGood('the signing CA', () => readAuthority(paths, prefix));
  const isGiven = (prefix: string): boolean =>
    [paths[`${prefix}-cert-file`], paths[`${prefix}-key-file`]].some(Boolean);
  const withOwn = SIGNERS.filter(({ flagName }) => isGiven(`${COMMON}-${flagName}`));
  if (!isGiven(COMMON)) {
    return withOwn.map((signer) => ({
      ...signer,
      authority: open(`${COMMON}-${signer.flagName}`),
    }));
  }
  if (withOwn[0]) {
    throw new UsageError(
      `--${COMMON}-cert-file and --${COMMON}-key-file cannot be combined with the --${COMMON}-${withOwn[0].flagName} files`,
    );
  }
  const authority = open(COMMON);
  return SIGNERS.map((signer) => ({ ...signer, authority }));
}
