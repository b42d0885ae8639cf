import { CloudConfigError } from '@outtree/cloud-provider-api';
import type { CloudConfig } from '../config/cloud-config.js';
import { overrideFor } from '../config/overrides.js';
import { messageOf } from './errors.js';

/** `remedy` says how to do without the metadata service. */
export type ReadMetadata = (path: string, remedy: string, signal: AbortSignal) => Promise<string>;

const TIMEOUT_MS = 2000;
const ATTEMPTS = 3;

/** IMDSv2. It never falls back to requests without a token. */
export function instanceMetadata(config: CloudConfig, env: NodeJS.ProcessEnv): ReadMetadata {
  const ipv6 = env.AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE?.toLowerCase() === 'ipv6';
  const endpoint =
    overrideFor(config.overrides, 'metadata')?.url ??
    env.AWS_EC2_METADATA_SERVICE_ENDPOINT ??
    (ipv6 ? 'http://[fd00:ec2::254]' : 'http://169.254.169.254');

  async function request(path: string, init: RequestInit, signal: AbortSignal): Promise<string> {
    const response = await fetch(new URL(`/latest/${path}`, endpoint), {
      ...init,
      redirect: 'error',
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
    });
    const body = await response.text();
    if (!response.ok) throw new Error(`HTTP ${response.status} for ${path}`);
    return body.trim();
  }

  return async (path, remedy, signal) => {
    if (env.AWS_EC2_METADATA_DISABLED?.toLowerCase() === 'true') {
      throw new CloudConfigError(`AWS_EC2_METADATA_DISABLED is true, so ${remedy}`);
    }
    for (let attempt = 1; ; attempt++) {
      try {
        const ttl = { 'x-aws-ec2-metadata-token-ttl-seconds': '60' };
        const token = await request('api/token', { method: 'PUT', headers: ttl }, signal);
        const headers = { 'x-aws-ec2-metadata-token': token };
        return await request(`meta-data/${path}`, { headers }, signal);
      } catch (error) {
        signal.throwIfAborted();
        if (attempt < ATTEMPTS) continue;
        throw new CloudConfigError(
          `cannot read instance metadata at ${endpoint} (${messageOf(error)}); ` +
            `use the host's network or a hop limit of 2, or ${remedy}`,
        );
      }
    }
  };
}
