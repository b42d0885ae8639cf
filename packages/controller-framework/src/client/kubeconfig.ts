import { statSync } from 'node:fs';
import type { Agent } from 'node:http';
import type { RequestOptions } from 'node:https';
import { dirname, resolve } from 'node:path';
import { createSecureContext } from 'node:tls';
import { isDeepStrictEqual } from 'node:util';
// The package's index would also load its WebSocket and tar clients.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import type { User } from '@kubernetes/client-node/dist/config_types.js';
import type { Clock } from '../support/clock.js';
import { messageOf, UsageError } from '../support/errors.js';
import { readYamlMapping } from '../support/yaml-file.js';
import { cachedCredentials, type Channel, type Credentials } from './credentials.js';
import { proxyFor } from './proxy.js';

const REREAD_CREDENTIALS_MS = 10_000;
// client-node ignores the cluster's CA when there is no user.
const ANONYMOUS = { name: 'anonymous' };

export interface ApiServer {
  readonly url: URL;
  /** The PEM certificates that the server's own must chain to. */
  readonly caBundle?: string;
  readonly credentials: Credentials;
  /** The same way to the server, with no certificate or token. */
  readonly anonymous: Credentials;
}

interface KubeconfigSource {
  /** The flag to blame in errors. */
  readonly flagName: string;
  /** Without a path or a server, the pod's ServiceAccount is used. */
  readonly path?: string;
  /** Replaces the file's server. */
  readonly server?: string;
}

/** Reads a kubeconfig and the files that it names. Makes no connection. */
export async function loadKubeconfig(source: KubeconfigSource, clock: Clock): Promise<ApiServer> {
  try {
    const { url, config } = readCurrentContext(source);
    const current = rereading(source, config);
    const credentials = credentialsOf(current, clock);
    const anonymous = credentialsOf(() => withUser(current(), ANONYMOUS), clock);
    const { tls } = (await credentials.current()).channel;
    createSecureContext(tls);
    return { url, caBundle: tls.ca?.toString(), credentials, anonymous };
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const origin = source.path ?? "the pod's ServiceAccount";
    throw new UsageError(`--${source.flagName}: ${origin}: ${messageOf(error)}`, { cause: error });
  }
}

function readCurrentContext(source: KubeconfigSource): { url: URL; config: KubeConfig } {
  const file = readConfig(source);
  const cluster = file.getCurrentCluster();
  if (!cluster) throw new Error('its current-context names no cluster');
  const url = serverUrl(
    source.server ? 'master' : source.flagName,
    source.server ?? cluster.server,
  );
  const proxyUrl = cluster.proxyUrl ?? proxyFor(url, process.env);
  // client-node refuses plain HTTP unless verification is off.
  const skipTLSVerify = cluster.skipTLSVerify || url.protocol === 'http:';
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    { ...cluster, server: url.href, proxyUrl, skipTLSVerify },
    file.getCurrentUser() ?? ANONYMOUS,
  );
  return { url, config };
}

function withUser(config: KubeConfig, user: User): KubeConfig {
  const copy = new KubeConfig();
  for (const cluster of config.clusters) copy.loadFromClusterAndUser(cluster, user);
  return copy;
}

/** Follows the file, as kubeadm renews the certificate inside it. The server stays the first one. */
function rereading(source: KubeconfigSource, first: KubeConfig): () => KubeConfig {
  const stampOf = (): number | undefined =>
    source.path ? statSync(source.path, { throwIfNoEntry: false })?.ctimeMs : undefined;
  let [config, stamp] = [first, stampOf()];
  return () => {
    if (stamp === stampOf()) return config;
    try {
      stamp = stampOf();
      const changed = readCurrentContext(source).config;
      // Credentials for another server must not go to this one.
      if (changed.clusters[0]?.server === first.clusters[0]?.server) config = changed;
    } catch {
      // It is half written, and will change again.
    }
    return config;
  };
}

function readConfig({ flagName, path, server }: KubeconfigSource): KubeConfig {
  const config = new KubeConfig();
  if (path) {
    const content: unknown = readYamlMapping(flagName, path, 'core').document?.toJS() ?? {};
    config.loadFromString(JSON.stringify(withTokenFiles(content as KubeconfigFile, dirname(path))));
    config.makePathsAbsolute(dirname(resolve(path)));
  } else if (server) {
    config.loadFromClusterAndUser({ name: 'master', server, skipTLSVerify: false }, ANONYMOUS);
  } else if (process.env.KUBERNETES_SERVICE_HOST) {
    config.loadFromCluster();
  } else {
    throw new UsageError(`--${flagName} is needed outside a pod`);
  }
  return config;
}

interface KubeconfigFile {
  readonly users?: readonly { readonly user?: { readonly tokenFile?: string } }[] | null;
}

// client-node does not know `tokenFile`, but has a provider that rereads one.
function withTokenFiles(file: KubeconfigFile, folder: string): unknown {
  const users = file.users?.map((entry) => {
    if (!entry.user?.tokenFile) return entry;
    const config = { tokenFile: resolve(folder, entry.user.tokenFile) };
    return {
      ...entry,
      user: { ...entry.user, token: undefined, 'auth-provider': { name: 'tokenFile', config } },
    };
  });
  return { ...file, users };
}

function serverUrl(flagName: string, server: string): URL {
  const text = server.includes('://') ? server : `https://${server}`;
  if (/^https?:/i.test(text) && URL.canParse(text)) return new URL(text);
  throw new UsageError(`--${flagName}: the server is not an http or https URL`);
}

function credentialsOf(current: () => KubeConfig, clock: Clock): Credentials {
  let channel: Channel | undefined;
  return cachedCredentials(
    () => clock.monotonic(),
    async () => {
      const options: RequestOptions = {};
      const config = current();
      await config.applyToHTTPSOptions(options);
      const { ca, cert, key, servername, rejectUnauthorized, agent, auth } = options;
      const tls = { ca, cert, key, servername, rejectUnauthorized: rejectUnauthorized ?? true };
      if (!channel || !isDeepStrictEqual(channel.tls, tls)) {
        channel = {
          tls,
          proxyAgent: config.getCurrentCluster()?.proxyUrl ? (agent as Agent) : undefined,
        };
      }
      const headers = Object.fromEntries(
        // A token file usually ends in a newline.
        Object.entries(options.headers ?? {}).map(([name, value]) => [
          name.toLowerCase(),
          String(value).trim(),
        ]),
      );
      if (auth) headers.authorization = `Basic ${Buffer.from(auth).toString('base64')}`;
      return { proof: { channel, headers }, freshForMs: REREAD_CREDENTIALS_MS };
    },
  );
}
