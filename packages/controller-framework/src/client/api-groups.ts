import { mapConcurrently } from '../support/concurrency.js';
import type { Reader } from './reader.js';
import { TransportError } from './errors.js';

const ACCEPT =
  'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json';
const GROUPS_AT_ONCE = 8;

/** As aggregated discovery has it. */
interface ApiGroup {
  readonly metadata?: { readonly name?: string };
  /** The preferred one comes first. */
  readonly versions?: readonly ApiVersion[];
}

interface ApiVersion {
  readonly version: string;
  readonly freshness?: string;
  readonly resources?: readonly {
    readonly resource: string;
    readonly singularResource?: string;
    readonly shortNames?: readonly string[];
    readonly responseKind?: { readonly kind: string };
    readonly scope: string;
    readonly verbs?: readonly string[] | null;
    readonly subresources?: readonly { readonly subresource: string }[];
  }[];
}

interface RootDocument {
  readonly items?: readonly ApiGroup[];
  /** The versions of the core group, in plain discovery. */
  readonly versions?: readonly string[];
  /** The other groups, in plain discovery. */
  readonly groups?: readonly {
    readonly name: string;
    readonly versions: readonly { readonly version: string }[];
    readonly preferredVersion?: { readonly version: string };
  }[];
}

interface PlainVersion {
  readonly resources: readonly {
    /** Such as `pods` or `pods/status`. */
    readonly name: string;
    readonly singularName?: string;
    readonly shortNames?: readonly string[];
    readonly kind: string;
    readonly namespaced: boolean;
    readonly verbs?: readonly string[] | null;
  }[];
}

/** Takes one request, or one more for each version where a proxy gives only plain discovery. */
export async function readApiGroups(
  client: Reader,
  root: '/api' | '/apis',
): Promise<readonly ApiGroup[]> {
  const { items, versions, groups } = (await client.getPath(root, {
    accept: ACCEPT,
  })) as RootDocument;
  if (items?.length) return items;
  const readAll = async (path: string, names: readonly string[]): Promise<ApiVersion[]> =>
    Promise.all([...new Set(names)].map((name) => readPlainVersion(client, path, name)));
  if (versions?.length) return [{ versions: await readAll(root, versions) }];
  // Taken for a cluster without kinds, it would let a namespace go with all that it holds.
  if (!groups?.length) throw new TransportError(`the reply to ${root} names no API`);
  return mapConcurrently(
    groups,
    GROUPS_AT_ONCE,
    async ({ name, preferredVersion = [], ...group }) => ({
      metadata: { name },
      versions: await readAll(
        `${root}/${encodeURIComponent(name)}`,
        [preferredVersion, group.versions].flat().map(({ version }) => version),
      ),
    }),
  );
}

async function readPlainVersion(
  client: Reader,
  groupPath: string,
  version: string,
): Promise<ApiVersion> {
  try {
    const all = (
      (await client.getPath(`${groupPath}/${encodeURIComponent(version)}`)) as PlainVersion
    ).resources;
    const resources = all
      .filter(({ name }) => !name.includes('/'))
      .map(({ name, singularName, shortNames, kind, namespaced, verbs }) => ({
        resource: name,
        singularResource: singularName,
        shortNames,
        responseKind: { kind },
        scope: namespaced ? 'Namespaced' : 'Cluster',
        verbs,
        subresources: all
          .filter((other) => other.name.startsWith(`${name}/`))
          .map((other) => ({ subresource: other.name.slice(name.length + 1) })),
      }));
    return { version, resources };
  } catch {
    return { version, freshness: 'Stale' };
  }
}
