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
import { readYamlMapping } from '../support/yaml-file.js';
import type { Headers } from './credentials.js';
import type { ExecPlugin } from './exec-plugin.js';
import { proxyFor } from './proxy.js';

export interface KubeconfigSource {
  /** The flag to blame in errors. */
  readonly flagName: string;
  /** Without a path or a server, the pod's ServiceAccount is used. */
  readonly path?: string;
  /** Replaces the file's server. */
  readonly server?: string;
}

/** What the current context says. Every path in it is absolute. */
export interface KubeContext {
  readonly cluster: Cluster;
  /** The parts that client-node can apply. */
  readonly user: User;
  readonly tokenFile?: string;
  readonly exec?: ExecPlugin;
  readonly impersonation?: Headers;
}

type Named<Key extends string, T> =
  readonly (({ readonly name?: string } & Partial<Record<Key, T | null>>) | null)[] | null;

interface UserEntry {
  readonly tokenFile?: string;
  readonly exec?: ExecPlugin | null;
  readonly as?: string;
  readonly 'as-uid'?: string;
  readonly 'as-groups'?: readonly string[];
  readonly 'as-user-extra'?: Readonly<Record<string, readonly string[]>>;
}

interface KubeconfigFile {
  readonly 'current-context'?: string;
  readonly contexts?: Named<'context', { readonly cluster?: string; readonly user?: string }>;
  readonly clusters?: Named<'cluster', { readonly server?: string }>;
  readonly users?: Named<'user', UserEntry>;
}

// client-node ignores the cluster's CA when there is no user.
export const ANONYMOUS: User = { name: 'anonymous' };

export function readContext(source: KubeconfigSource): KubeContext {
  const { flagName, path, server } = source;
  const context = path || server ? fromFile(source) : fromPod(flagName);
  const url = serverUrl(server ? 'master' : flagName, context.cluster.server);
  const cluster = {
    ...context.cluster,
    server: url.href,
    proxyUrl: context.cluster.proxyUrl ?? proxyFor(url, process.env),
    // client-node refuses plain HTTP unless verification is off.
    skipTLSVerify: context.cluster.skipTLSVerify || url.protocol === 'http:',
  };
  return { ...context, cluster };
}

/** As in client-go, an entry that the current context does not use may be as incomplete as it likes. */
function fromFile({ flagName, path, server: master }: KubeconfigSource): KubeContext {
  const file = ((path && readYamlMapping(flagName, path, 'core').document?.toJS()) ??
    {}) as KubeconfigFile;
  const folder = dirname(resolve(path ?? ''));
  const current = file['current-context'];
  const context = file.contexts?.find((each) => each?.name === current);
  if (current && !context) throw new Error(`it has no context ${JSON.stringify(current)}`);
  const cluster = file.clusters?.find((each) => each?.name === context?.context?.cluster)?.cluster;
  const user = file.users?.find((each) => each?.name === context?.context?.user)?.user ?? {};
  const server = master ?? cluster?.server;
  if (!server) throw new Error('its current-context names no cluster with a server');

  const config = new KubeConfig();
  config.clusters = newClusters([{ name: 'current', cluster: { ...cluster, server } }]);
  config.users = newUsers([{ name: 'current', user: { ...user, exec: undefined, as: undefined } }]);
  config.makePathsAbsolute(folder);
  const { tokenFile, exec } = user;
  return {
    cluster: config.clusters[0] as Cluster,
    user: config.users[0] as User,
    tokenFile: tokenFile && resolve(folder, tokenFile),
    // A bare name is looked up in PATH.
    exec: exec?.command?.includes(sep)
      ? { ...exec, command: resolve(folder, exec.command) }
      : (exec ?? undefined),
    impersonation: impersonationOf(user),
  };
}

function fromPod(flagName: string): KubeContext {
  if (!process.env.KUBERNETES_SERVICE_HOST)
    throw new UsageError(`--${flagName} is needed outside a pod`);
  const config = new KubeConfig();
  config.loadFromCluster();
  const { tokenFile } = (config.users[0]?.authProvider as { config: { tokenFile: string } }).config;
  return { cluster: config.clusters[0] as Cluster, user: ANONYMOUS, tokenFile };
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

function serverUrl(flagName: string, server: string): URL {
  const text = server.includes('://') ? server : `https://${server}`;
  if (/^https?:/i.test(text) && URL.canParse(text)) return new URL(text);
  throw new UsageError(`--${flagName}: the server is not an http or https URL`);
}
