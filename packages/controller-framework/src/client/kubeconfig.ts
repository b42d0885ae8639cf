import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import type { Agent } from 'node:http';
import type { RequestOptions } from 'node:https';
import { createSecureContext } from 'node:tls';
import { isDeepStrictEqual } from 'node:util';
// The package's index would also load its WebSocket and tar clients.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { messageOf, UsageError } from '../support/errors.js';
import type { Instruments } from '../support/instruments.js';
import { type Channel, type Credentials, type Proof, renewing } from './credentials.js';
import { type ExecCredential, runPlugin } from './exec-plugin.js';
import {
  ANONYMOUS,
  type KubeconfigSource,
  type KubeContext,
  readContext,
} from './kubeconfig-file.js';
import { systemRoots } from './system-roots.js';

const REREAD_CREDENTIALS_MS = 10_000;

export interface ApiServer {
  readonly url: URL;
  /** The PEM certificates that the server's own must chain to. */
  readonly caBundle?: string;
  readonly credentials: Credentials;
  /** The same way to the server, with no certificate or token. */
  readonly anonymous: Credentials;
}

/** Reads a kubeconfig and the files that it names. Makes no connection. */
export async function loadKubeconfig(
  source: KubeconfigSource,
  instruments: Instruments,
): Promise<ApiServer> {
  try {
    const first = readContext(source);
    const current = rereading(source, first);
    const credentials = credentialsOf(current, instruments);
    const anonymous = credentialsOf(
      () => ({ cluster: current().cluster, user: ANONYMOUS }),
      instruments,
    );
    const { ca } = (await credentials.current()).channel.tls;
    const caBundle = Buffer.isBuffer(ca) ? ca.toString() : undefined;
    return { url: new URL(first.cluster.server), caBundle, credentials, anonymous };
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const origin = source.path ?? "the pod's ServiceAccount";
    throw new UsageError(`--${source.flagName}: ${origin}: ${messageOf(error)}`, { cause: error });
  }
}

/** Follows the file, as kubeadm renews the certificate inside it. The server stays the first one. */
function rereading(source: KubeconfigSource, first: KubeContext): () => KubeContext {
  const stampOf = (): number | undefined =>
    source.path ? statSync(source.path, { throwIfNoEntry: false })?.ctimeMs : undefined;
  let [context, stamp] = [first, stampOf()];
  return () => {
    if (stamp === stampOf()) return context;
    try {
      stamp = stampOf();
      const changed = readContext(source);
      // Credentials for another server must not go to this one.
      if (changed.cluster.server === first.cluster.server) context = changed;
    } catch {
      // It is half written, and will change again.
    }
    return context;
  };
}

function credentialsOf(current: () => KubeContext, { clock, log }: Instruments): Credentials {
  let channel: Channel | undefined;
  let issued: { readonly context: KubeContext; readonly credential: ExecCredential } | undefined;

  /** A plugin runs again only when its credential has expired or was refused. */
  const fromPlugin = async (
    context: KubeContext,
    options: RequestOptions,
  ): Promise<ExecCredential> => {
    // As in client-go, any other credential comes first.
    if (!context.exec || options.cert || context.user.token || context.tokenFile) return {};
    const expiresAt = Date.parse(issued?.credential.expirationTimestamp ?? '');
    if (issued?.context !== context || expiresAt <= clock.now()) {
      const credential = await runPlugin(context.exec, {
        server: context.cluster.server.replace(/\/$/, ''),
        'tls-server-name': options.servername,
        'insecure-skip-tls-verify': context.cluster.skipTLSVerify || undefined,
        'certificate-authority-data': (options.ca as Buffer | undefined)?.toString('base64'),
        'proxy-url': context.cluster.proxyUrl,
      });
      issued = { context, credential };
    }
    return issued.credential;
  };

  const load = async (): Promise<{ value: Proof; freshForMs: number }> => {
    const context = current();
    const options = await requestOptionsOf(context);
    const credential = await fromPlugin(context, options);
    const tls = {
      ca: options.ca ?? systemRoots(process.env),
      cert: credential.clientCertificateData ?? options.cert,
      key: credential.clientKeyData ?? options.key,
      servername: options.servername,
      rejectUnauthorized: options.rejectUnauthorized ?? true,
      // Go takes any certificate of a bundle for an anchor, also an intermediate or the server's own.
      allowPartialTrustChain: true,
    };
    if (!channel || !isDeepStrictEqual(channel.tls, tls)) {
      assertUsable(tls);
      const { proxyUrl } = context.cluster;
      const agent = proxyUrl ? (options.agent as Agent) : undefined;
      channel = { tls, proxyUrl, proxyAgent: agent && Object.assign(agent, { keepAlive: true }) };
    }
    const token = context.tokenFile ? readToken(context.tokenFile) : credential.token;
    const authorization = options.auth
      ? `Basic ${Buffer.from(options.auth).toString('base64')}`
      : token
        ? `Bearer ${token}`
        : (options.headers as Record<string, string>).Authorization?.trim();
    const headers = { ...context.impersonation, ...(authorization && { authorization }) };
    return { value: { channel, headers }, freshForMs: REREAD_CREDENTIALS_MS };
  };

  const proofs = renewing(
    () => clock.monotonic(),
    load,
    (error) => log.error(error, 'Cannot read new credentials; keeping the last'),
  );
  return {
    current: () => proofs.current(),
    reject(proof) {
      issued = undefined;
      proofs.reject(proof);
    },
  };
}

async function requestOptionsOf({ cluster, user }: KubeContext): Promise<RequestOptions> {
  const [config, options] = [new KubeConfig(), { headers: {} }];
  config.loadFromClusterAndUser(cluster, user);
  await config.applyToHTTPSOptions(options);
  return options;
}

/** A certificate may have been replaced before its key, and OpenSSL lets one of another type pass. */
function assertUsable(tls: Channel['tls']): void {
  createSecureContext(tls);
  const { cert, key = '' } = tls as { cert?: string | Buffer; key?: string | Buffer };
  if (cert && !(key && new X509Certificate(cert).checkPrivateKey(createPrivateKey(key))))
    throw new Error('the client certificate lacks its key');
}

function readToken(path: string): string {
  const token = readFileSync(path, 'utf8').trim();
  if (!token) throw new Error(`${path} is empty`);
  return token;
}
