import { X509Certificate } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createSecureContext, type SecureContext } from 'node:tls';
import { CloudConfigError } from '@outtree/cloud-provider-api';
import { parse } from 'ini';
import { messageOf } from './errors.js';
import { certificateBlocks, systemRoots } from './system-roots.js';

const MAX_BYTES = 4 * 1024 * 1024;

interface Bundle {
  /** The setting that names it. */
  readonly origin: string;
  readonly path: string;
}

/** What Go's SDK trusts: a bundle that is named for AWS and nothing else, or else the system's store. */
export function trustOf(env: NodeJS.ProcessEnv): SecureContext {
  const bundle = env.AWS_CA_BUNDLE
    ? { origin: 'AWS_CA_BUNDLE', path: env.AWS_CA_BUNDLE }
    : bundleOfProfile(env);
  return createSecureContext({
    ca: bundle ? anchorsIn(bundle) : systemRoots(env),
    // Go takes any certificate of a bundle for an anchor, also an intermediate or the server's own.
    allowPartialTrustChain: true,
  });
}

function bundleOfProfile(env: NodeJS.ProcessEnv): Bundle | undefined {
  const profile = [env.AWS_PROFILE, env.AWS_DEFAULT_PROFILE].find(Boolean) ?? 'default';
  const fileOf = (given: string | undefined, name: string): string =>
    given || join(env.HOME || homedir(), '.aws', name);
  const [config, credentials] = [
    fileOf(env.AWS_CONFIG_FILE, 'config'),
    fileOf(env.AWS_SHARED_CREDENTIALS_FILE, 'credentials'),
  ];
  return (
    bundleIn(credentials, profile) ??
    bundleIn(config, `profile ${profile}`) ??
    (profile === 'default' ? bundleIn(config, profile) : undefined)
  );
}

/** `ini` gets one line at a time, because it would split a profile's name at each dot. */
function bundleIn(file: string, section: string): Bundle | undefined {
  let lines: string[];
  try {
    lines = readFileSync(file, 'utf8').split(/[\r\n]+/);
  } catch {
    // As in the SDKs, a shared file that cannot be read says nothing.
    return undefined;
  }
  let [isInside, path] = [false, ''];
  for (const line of lines.map((each) => each.trim())) {
    const header = /^\[([^\]]*)\]/.exec(line)?.[1];
    if (header !== undefined) isInside = header.trim().replace(/\s+/, ' ') === section;
    else if (isInside && /^ca_bundle\s*=/i.test(line)) path = String(Object.values(parse(line))[0]);
  }
  return path ? { origin: `ca_bundle in ${file}`, path } : undefined;
}

function anchorsIn({ origin, path }: Bundle): string[] {
  try {
    const stats = statSync(path);
    if (stats.isCharacterDevice() || stats.size > MAX_BYTES)
      throw new Error('it is not a file of at most 4 MiB');
    const blocks = certificateBlocks(readFileSync(path, 'utf8'));
    if (!blocks.some(isCertificate)) throw new Error('it holds no PEM certificate');
    return blocks;
  } catch (error) {
    throw new CloudConfigError(`${origin}: cannot use ${path}: ${messageOf(error)}`);
  }
}

function isCertificate(block: string): boolean {
  try {
    new X509Certificate(block);
    return true;
  } catch {
    return false;
  }
}
