import type { X509Certificate } from 'node:crypto';
import {
  type Flag,
  flag,
  type Logger,
  readCertificates,
  UsageError,
} from '@outtree/controller-framework';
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

/** A CA on disk. Its files are read for each certificate, so a new CA counts at once. */
export class AuthorityFiles {
  readonly #read: () => Authority;
  #lastGood: Authority;

  constructor(paths: Paths, prefix: string) {
    this.#read = () => readAuthority(paths, prefix);
    this.#lastGood = this.#read();
  }

  /** The two files cannot be replaced at the same moment, so a broken pair leaves the last in use. */
  current(log: Logger): Authority {
    try {
      this.#lastGood = this.#read();
    } catch (error) {
      log.error(error, 'Cannot reload the signing CA; using the last one that was valid');
    }
    return this.#lastGood;
  }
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
export function configuredSigners(paths: Paths): (Signer & { readonly files: AuthorityFiles })[] {
  const isGiven = (prefix: string): boolean =>
    [paths[`${prefix}-cert-file`], paths[`${prefix}-key-file`]].some(Boolean);
  const withOwn = SIGNERS.filter(({ flagName }) => isGiven(`${COMMON}-${flagName}`));
  if (!isGiven(COMMON)) {
    return withOwn.map((signer) => ({
      ...signer,
      files: new AuthorityFiles(paths, `${COMMON}-${signer.flagName}`),
    }));
  }
  if (withOwn[0]) {
    throw new UsageError(
      `--${COMMON}-cert-file and --${COMMON}-key-file cannot be combined with the --${COMMON}-${withOwn[0].flagName} files`,
    );
  }
  const files = new AuthorityFiles(paths, COMMON);
  return SIGNERS.map((signer) => ({ ...signer, files }));
}
