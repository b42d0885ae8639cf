import { existsSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { dirname, resolve, sep } from 'node:path';
// The package's index would also load its WebSocket and tar clients.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import {
  type Cluster,
  newClusters,
  newUsers,
  type User,
} from '@kubernetes/client-node/dist/config_types.js';
import { UsageError } from '../support/errors.js';
import type { Headers } from './credentials.js';
import type { ExecPlugin } from './exec-plugin.js';
import {
  type ChosenContext,
  type ClusterEntry,
  type Found,
  type KubeconfigSource,
  searchKubeconfigs,
  type UserEntry,
} from './kubeconfig-search.js';
import { isLoopback, proxyFor } from './proxy.js';

export const POD_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';
const PLUGIN_EXTENSION = 'client.authentication.k8s.io/exec';

/** What the current context says. Every path in it is absolute. */
export interface KubeContext {
  readonly chosen?: ChosenContext;
  readonly isPod?: true;
  readonly cluster: Cluster;
  /** What only an exec plugin reads of the cluster. */
  readonly clusterForPlugin?: object;
  /** The parts that client-node can apply. */
  readonly user: User;
  readonly tokenFile?: string;
  readonly exec?: ExecPlugin;
  readonly impersonation?: Headers;
}

// client-node ignores the cluster's CA when there is no user.
export const ANONYMOUS: User = { name: 'anonymous' };

export function readContext(source: KubeconfigSource): KubeContext {
  const context = fromFiles(source) ?? fromPod(source);
  const url = serverUrl(source.server ? 'master' : source.flagName, context);
  const way = {
    server: url.href,
    proxyUrl: context.cluster.proxyUrl || proxyFor(url, process.env),
  };
  if (url.protocol === 'https:') return { ...context, cluster: { ...context.cluster, ...way } };
  // client-node refuses plain HTTP unless verification is off.
  const cluster = { name: 'current', ...way, skipTLSVerify: true };
  if (isLoopback(url)) return { ...context, cluster };
  // As in client-go, no credential crosses a network in the clear.
  const { chosen, impersonation } = context;
  return { chosen, impersonation, cluster, user: ANONYMOUS };
}

/** As in client-go, an entry that the context does not use may be as incomplete as it likes. */
function fromFiles(source: KubeconfigSource): KubeContext | undefined {
  const { chosen, cluster, user } = searchKubeconfigs(source);
  const server = source.server ?? cluster?.entry.server;
  if (server)
    return { chosen, ...clusterOf(cluster, server, source.server !== undefined), ...userOf(user) };
  const mayBePod = process.env.KUBERNETES_SERVICE_HOST && !cluster && !source.context;
  if (mayBePod || (!source.path && !chosen)) return undefined;
  const which = source.context ? `context ${JSON.stringify(source.context)}` : 'current-context';
  throw new Error(`its ${which} names no cluster with a server`);
}

function clusterOf(
  found: Found<ClusterEntry> | undefined,
  server: string,
  isOtherServer: boolean,
): Pick<KubeContext, 'cluster' | 'clusterForPlugin'> {
  const { entry, file } = found ?? { entry: {}, file: '' };
  const cluster = {
    ...entry,
    server,
    'insecure-skip-tls-verify': isTrue(entry['insecure-skip-tls-verify']),
    ...(isOtherServer && { 'tls-server-name': undefined }),
  };
  const config = new KubeConfig();
  config.clusters = newClusters([{ name: 'current', cluster }]);
  config.makePathsAbsolute(dirname(resolve(file)));
  return {
    cluster: config.clusters[0] as Cluster,
    clusterForPlugin: {
      'disable-compression': isTrue(entry['disable-compression']) || undefined,
      config: entry.extensions?.find((each) => each?.name === PLUGIN_EXTENSION)?.extension,
    },
  };
}

function userOf(found: Found<UserEntry> | undefined): Omit<KubeContext, 'cluster'> {
  const { entry, file } = found ?? { entry: {}, file: '' };
  const { tokenFile, exec, password } = entry;
  const hasCertificate = entry['client-certificate'] || entry['client-certificate-data'];
  const user = {
    ...entry,
    exec: undefined,
    as: undefined,
    password: password ?? '',
    ...(!hasCertificate && { 'client-key': undefined, 'client-key-data': undefined }),
  };
  const folder = dirname(resolve(file));
  const config = new KubeConfig();
  config.users = newUsers([{ name: 'current', user }]);
  config.makePathsAbsolute(folder);
  return {
    user: config.users[0] as User,
    tokenFile: tokenFile && resolve(folder, tokenFile),
    exec: exec
      ? {
          ...exec,
          // A bare name is looked up in PATH.
          command: exec.command?.includes(sep) ? resolve(folder, exec.command) : exec.command,
          provideClusterInfo: isTrue(exec.provideClusterInfo),
        }
      : undefined,
    impersonation: impersonationOf(entry),
  };
}

/** Go reads YAML 1.1, which has more words for it. */
function isTrue(value: unknown): boolean {
  return /^(true|yes|y|on)$/i.test(String(value));
}

function fromPod({ flagName, byHand }: KubeconfigSource): KubeContext {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '' } = process.env;
  if (!host) {
    const searched = `, as no current-context was found in ${process.env.KUBECONFIG ? 'KUBECONFIG' : '~/.kube/config'}`;
    throw new UsageError(`--${flagName} is needed outside a pod${byHand ? searched : ''}`);
  }
  const cluster = {
    name: 'current',
    server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
    // As in client-go, the system's authorities serve a pod that was given none.
    caFile: [`${POD_FOLDER}/ca.crt`].find(existsSync),
    skipTLSVerify: false,
  };
  return { isPod: true, cluster, user: ANONYMOUS, tokenFile: `${POD_FOLDER}/token` };
}

function impersonationOf(user: UserEntry): Headers {
  const extras = Object.entries(user['as-user-extra'] ?? {}).map(
    ([key, values]) => [`extra-${encodeURIComponent(key)}`, values] as const,
  );
  const entries = [
    ['user', user.as],
    ['uid', user['as-uid']],
    ['group', user['as-groups']],
    ...extras,
  ] as const;
  return Object.fromEntries(
    entries.flatMap(([name, value]) =>
      value?.length ? [[`impersonate-${name}`, [value].flat()]] : [],
    ),
  );
}

/** Without a scheme it is plain HTTP, as in client-go, unless the context has a use for TLS. */
function serverUrl(flagName: string, { cluster, user, tokenFile, exec }: KubeContext): URL {
  const { server, caFile, caData, skipTLSVerify } = cluster;
  const { token, certFile, certData, username } = user;
  const trust = [caFile, caData, skipTLSVerify];
  const proof: unknown[] = [
    token,
    tokenFile,
    certFile,
    certData,
    username,
    user.authProvider,
    exec,
  ];
  const scheme = [...trust, ...proof].some(Boolean) ? 'https' : 'http';
  const text = server.includes('://') ? server : `${scheme}://${server}`;
  if (/^https?:/i.test(text) && URL.canParse(text)) return new URL(text);
  throw new UsageError(`--${flagName}: the server is not an http or https URL`);
}
