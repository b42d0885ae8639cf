import { statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { UsageError } from '../support/errors.js';
import { readFirstMapping } from '../support/yaml-file.js';
import { isRecord } from '../values/json.js';
import type { ExecPlugin } from './exec-plugin.js';

export interface KubeconfigSource {
  /** The flag to blame in errors. */
  readonly flagName: string;
  /** Without a server here or in a file, the pod's ServiceAccount is used. */
  readonly path?: string;
  /** Replaces the file's server. */
  readonly server?: string;
  /** Replaces the file's current context. */
  readonly context?: string;
  /** A person runs the program, so their own kubeconfigs serve when there is no path. */
  readonly byHand?: boolean;
}

export interface ClusterEntry {
  readonly server?: string;
  readonly 'insecure-skip-tls-verify'?: unknown;
  readonly 'disable-compression'?: unknown;
  readonly extensions?:
    readonly ({ readonly name?: string; readonly extension?: unknown } | null)[] | null;
}

export interface UserEntry {
  readonly tokenFile?: string;
  readonly password?: string | null;
  readonly 'client-certificate'?: string;
  readonly 'client-certificate-data'?: string;
  readonly exec?: ExecPlugin | null;
  readonly as?: string;
  readonly 'as-uid'?: string;
  readonly 'as-groups'?: readonly string[];
  readonly 'as-user-extra'?: Readonly<Record<string, readonly string[]>>;
}

export interface Found<Entry> {
  readonly entry: Entry;
  /** Its paths are relative to this file. */
  readonly file: string;
}

type Fields = Readonly<Record<string, unknown>>;

export interface ChosenContext {
  readonly name: string;
  readonly file: string;
  readonly namespace?: string;
}

interface Selection {
  readonly chosen?: ChosenContext;
  readonly cluster?: Found<ClusterEntry>;
  readonly user?: Found<UserEntry>;
}

/** The files to read, in order. Only one that a flag names has to exist. */
export function kubeconfigPaths({ path, byHand }: KubeconfigSource): string[] {
  if (path) return [path];
  if (!byHand) return [];
  // Like client-go it asks only the environment, so a process that was given none finds no cluster.
  const { KUBECONFIG, USERPROFILE, HOME = USERPROFILE } = process.env;
  if (!KUBECONFIG) return HOME ? [join(HOME, '.kube', 'config')] : [];
  return [...new Set(KUBECONFIG.split(delimiter).filter(Boolean))];
}

/** As in client-go, the first file that has a name or a current context decides it, whole. */
export function searchKubeconfigs(source: KubeconfigSource): Selection {
  const files = kubeconfigPaths(source)
    .filter((file) => source.path || statSync(file, { throwIfNoEntry: false }))
    .map((file) => {
      const { document } = readFirstMapping(source.flagName, file, 'core');
      return { file, entry: (document?.toJS() ?? {}) as Fields };
    });
  const find = (kind: string, name: unknown): Found<Fields> | undefined => {
    for (const { file, entry: fields } of files) {
      const list = fields[`${kind}s`] ?? [];
      if (!Array.isArray(list))
        throw new UsageError(`--${source.flagName}: ${file}: ${kind}s must be a list`);
      const named = list.filter(isRecord).find((each) => nameOf(each.name) === nameOf(name));
      const entry = named?.[kind];
      if (named) return { file, entry: isRecord(entry) ? entry : {} };
    }
    return undefined;
  };

  const currents = files.map(({ entry }) => nameOf(entry['current-context']));
  const name = [source.context, ...currents].find(Boolean) ?? '';
  const context = find('context', name);
  if (name && !context) throw new Error(`it has no context ${JSON.stringify(name)}`);
  return {
    chosen: context && {
      name,
      file: context.file,
      namespace: nameOf(context.entry.namespace) || undefined,
    },
    cluster: find('cluster', context?.entry.cluster),
    user: find('user', context?.entry.user),
  };
}

/** A name that is left out is the empty one, which entries may have too. */
function nameOf(value: unknown): string {
  return ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : '';
}
