import type { Agent } from 'node:http';
import type { RequestOptions } from 'node:https';
import { dirname, resolve } from 'node:path';
import { createSecureContext } from 'node:tls';
import { isDeepStrictEqual } from 'node:util';
// The package's index would also load its WebSocket and tar clients.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import type { Clock } from '../support/clock.js';
import { messageOf, UsageError } from '../support/errors.js';
import { readYamlMapping } from '../support/yaml-file.js';
import { cachedCredentials, type Channel, type Credentials } from './credentials.js';
import { proxyFor } from './proxy.js';

const REREAD_CREDENTIALS_MS = 60_000;

export interface ApiServer {
  readonly url: URL;
  /** The PEM certificates that the server's own must chain to. */
  readonly caBundle?: string;
  readonly credentials: Credentials;
}

export interface KubeconfigSource {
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
    const config = readConfig(source);
    const cluster = config.getCurrentCluster();
    if (!cluster) throw new Error('its current-context names no cluster');
    const url = serverUrl(
      source.server ? 'master' : source.flagName,
      source.server ?? cluster.server,
    );
    const proxyUrl = cluster.proxyUrl ?? proxyFor(url, process.env);
    config.loadFromClusterAndUser(
      // client-node refuses plain HTTP unless verification is off.
      {
        ...cluster,
        server: url.href,
        proxyUrl,
        skipTLSVerify: cluster.skipTLSVerify || url.protocol === 'http:',
      },
      // It also ignores the cluster's CA when there is no user.
      config.getCurrentUser() ?? { name: 'anonymous' },
    );
    const credentials = credentialsOf(config, proxyUrl !== undefined, clock);
    const { tls } = (await credentials.current()).channel;
    createSecureContext(tls);
    return { url, caBundle: tls.ca?.toString(), credentials };
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const origin = source.path ?? "the pod's ServiceAccount";
    throw new UsageError(`--${source.flagName}: ${origin}: ${messageOf(error)}`, { cause: error });
  }
}

function readConfig({ flagName, path, server }: KubeconfigSource): KubeConfig {
  const config = new KubeConfig();
  if (path) {
    const content: unknown = readYamlMapping(flagName, path, 'core').document?.toJS() ?? {};
    config.loadFromString(JSON.stringify(withTokenFiles(content as KubeconfigFile, dirname(path))));
    config.makePathsAbsolute(dirname(resolve(path)));
  } else if (server) {
    config.loadFromClusterAndUser(
      { name: 'master', server, skipTLSVerify: false },
      { name: 'anonymous' },
    );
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

function credentialsOf(config: KubeConfig, proxied: boolean, clock: Clock): Credentials {
  let channel: Channel | undefined;
  return cachedCredentials(
    () => clock.monotonic(),
    async () => {
      const options: RequestOptions = {};
      await config.applyToHTTPSOptions(options);
      const { ca, cert, key, servername, rejectUnauthorized, agent, auth } = options;
      const tls = { ca, cert, key, servername, rejectUnauthorized: rejectUnauthorized ?? true };
      if (!channel || !isDeepStrictEqual(channel.tls, tls)) {
        channel = { tls, proxyAgent: proxied ? (agent as Agent) : undefined };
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
