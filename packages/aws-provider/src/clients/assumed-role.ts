import { AssumeRoleCommand } from '@aws-sdk/client-sts';
import type { ProviderEnvironment } from '@outtree/cloud-provider-api';
import type { Api } from './api.js';
import { messageOf } from './errors.js';

export interface Credentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
  readonly expiration: Date;
}

/** The SDK starts to ask for new credentials this long before the old ones expire. */
const RENEW_BEFORE_MS = 5 * 60_000;

/** One session of the role for all clients. While it lasts, a failure to renew it is only logged. */
export function assumedRole(
  sts: Api,
  { roleArn, sourceArn }: { readonly roleArn: string; readonly sourceArn?: string },
  { clock, log }: ProviderEnvironment,
  closed: AbortSignal,
): () => Promise<Credentials> {
  let current: Credentials | undefined;
  let renewal: Promise<Credentials> | undefined;
  const remainingMs = (): number => (current?.expiration.getTime() ?? 0) - clock.now();

  async function assume(): Promise<Credentials> {
    const command = new AssumeRoleCommand({ RoleArn: roleArn, RoleSessionName: 'outtree-ccm' });
    command.middlewareStack.add(
      (next) => (args) => {
        const { headers } = args.request as { headers: Record<string, string> };
        headers['x-amz-source-account'] = roleArn.split(':')[4] ?? '';
        if (sourceArn) headers['x-amz-source-arn'] = sourceArn;
        return next(args);
      },
      { step: 'build' },
    );
    const { Credentials: granted } = await sts.send(command, closed);
    if (!granted?.AccessKeyId || !granted.SecretAccessKey || !granted.Expiration) {
      throw new Error(`STS gave no credentials for ${roleArn}`);
    }
    return {
      accessKeyId: granted.AccessKeyId,
      secretAccessKey: granted.SecretAccessKey,
      sessionToken: granted.SessionToken,
      expiration: granted.Expiration,
    };
  }

  async function renew(): Promise<Credentials> {
    try {
      current = await assume();
    } catch (error) {
      if (!current || remainingMs() <= 0) throw error;
      log.warn('Could not renew the session of RoleARN', { roleArn, error: messageOf(error) });
    } finally {
      renewal = undefined;
    }
    return current;
  }

  return async () => (current && remainingMs() > RENEW_BEFORE_MS ? current : (renewal ??= renew()));
}
