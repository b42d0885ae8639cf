import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import type { Agent } from 'node:http';
import type { RequestOptions } from 'node:https';
import { delimiter } from 'node:path';
import { createSecureContext } from 'node:tls';
import { isDeepStrictEqual } from 'node:util';
// The package's index would also load its WebSocket and tar clients.
import { bufferFromFileOrString, KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { messageOf, UsageError } from '../support/errors.js';
import type { Instruments } from '../support/instruments.js';
import { certificateBlocks } from '../support/pem.js';
import { type Channel, type Credentials, type Proof, renewing } from './credentials.js';
import { type ExecCredential, runPlugin } from './exec-plugin.js';
import { ANONYMOUS, type KubeContext, POD_FOLDER, readContext } from './kubeconfig-file.js';
import { type ChosenContext, kubeconfigPaths, type KubeconfigSource } from './kubeconfig-search.js';
import { systemRoots } from './system-roots.js';

const REREAD_CREDENTIALS_MS = 10_000;

export interface ApiServer {
  readonly url: URL;
  /** The context that led to it. There is none for a pod's ServiceAccount. */
  readonly context?: ChosenContext;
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
  let origin = kubeconfigPaths(source).join(delimiter);
  try {
    const first = readContext(source);
    if (first.isPod) origin = "the pod's ServiceAccount";
    const current = rereading(source, first);
    const credentials = credentialsOf(current, instruments, source.byHand);
    const anonymous = credentialsOf(
      () => ({ cluster: current().cluster, user: ANONYMOUS }),
      instruments,
    );
    await credentials.current();
    const { cluster, chosen: context } = first;
    const caBundle =
      bufferFromFileOrString(cluster.caFile, cluster.caData)?.toString() || undefined;
    return { url: new URL(cluster.server), context, caBundle, credentials, anonymous };
  } catch (error) {
    if (error instanceof UsageError) throw error;
    throw new UsageError(`--${source.flagName}: ${origin}: ${messageOf(error)}`, { cause: error });
  }
}

/** Follows the file, as kubeadm renews the certificate inside it. The server stays the first one. */
function rereading(source: KubeconfigSource, first: KubeContext): () => KubeContext {
  const paths = kubeconfigPaths(source);
  const stampOf = (): string =>
    paths.map((path) => statSync(path, { throwIfNoEntry: false })?.ctimeMs).join();
  // A person may switch to another context while a command runs.
  const again = source.byHand ? { ...source, context: first.chosen?.name } : source;
  let [context, stamp] = [first, stampOf()];
  return () => {
    if (stamp === stampOf()) return context;
    try {
      stamp = stampOf();
      const changed = readContext(again);
      // Credentials for another server must not go to this one, and an emptied file is not a pod's.
      if (changed.cluster.server === first.cluster.server && changed.isPod === first.isPod)
        context = changed;
    } catch {
      // It is half written, and will change again.
    }
    return context;
  };
}

function credentialsOf(
  current: () => KubeContext,
  { clock, log }: Instruments,
  byHand = false,
): Credentials {
  let channel: Channel | undefined;
  let hasReadToken = false;
  let issued: { readonly context: KubeContext; readonly credential: ExecCredential } | undefined;

  /** A plugin runs again only when its credential has expired or was refused. */
  const fromPlugin = async (
    context: KubeContext,
    options: RequestOptions,
  ): Promise<ExecCredential> => {
    // As in client-go, any other credential comes first.
    if (!context.exec || options.cert || options.auth || context.user.token || context.tokenFile)
      return {};
    const expiresAt = Date.parse(issued?.credential.expirationTimestamp ?? '');
    if (issued?.context !== context || expiresAt <= clock.now()) {
      const credential = await runPlugin(context.exec, byHand, {
        ...context.clusterForPlugin,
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

  /** As in client-go, a token beside the file serves until the file has been read once. */
  const fromTokenFile = ({ tokenFile, user }: KubeContext): string | undefined => {
    if (!tokenFile) return undefined;
    try {
      const token = readToken(tokenFile);
      hasReadToken = true;
      return token;
    } catch (error) {
      if (hasReadToken || !user.token) throw error;
      return undefined;
    }
  };

  const load = async (): Promise<{ value: Proof; freshForMs: number }> => {
    const context = current();
    const options = await requestOptionsOf(context);
    const credential = await fromPlugin(context, options);
    const tls = {
      ca: anchorsIn(options.ca as Buffer | undefined),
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
    const token = credential.token ?? fromTokenFile(context);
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

/** As in client-go, an empty file is the same as none. */
function anchorsIn(bundle: Buffer | undefined): string[] {
  if (!bundle?.length) return systemRoots(process.env);
  const anchors = certificateBlocks(bundle.toString());
  if (anchors.length === 0) throw new Error('its certificate-authority holds no PEM certificate');
  return anchors;
}

function readToken(path: string): string {
  const token = readFileSync(path, 'utf8').trim();
  if (!token) throw new Error(`${path} is empty`);
  return token;
}

/** The context's namespace, as kubectl takes it, or else the pod's. */
export function ownNamespace({ context }: ApiServer): string {
  const file = `${POD_FOLDER}/namespace`;
  if (context || !statSync(file, { throwIfNoEntry: false })) return context?.namespace ?? 'default';
  return readFileSync(file, 'utf8').trim();
}
