import { defineKind, type Kind } from '../kinds/kind.js';
import type { Client } from './client.js';

const AGGREGATED = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';

export interface ServedKind extends Kind {
  readonly verbs: readonly string[];
  readonly subresources: readonly string[];
  /** True for the one version of each resource that its group prefers. */
  readonly preferred: boolean;
}

export interface Discovery {
  /** Every resource in every version that is served. */
  readonly kinds: readonly ServedKind[];
  /** The `group/version` of each API that is registered and does not answer. */
  readonly unavailable: readonly string[];
}

interface GroupList {
  readonly items?: readonly {
    readonly metadata?: { readonly name?: string };
    /** The preferred one comes first. */
    readonly versions?: readonly {
      readonly version: string;
      readonly freshness?: string;
      readonly resources?: readonly {
        readonly resource: string;
        readonly responseKind?: { readonly kind: string };
        readonly scope: string;
        readonly verbs?: readonly string[] | null;
        readonly subresources?: readonly { readonly subresource: string }[];
      }[];
    }[];
  }[];
}

/** Asks what the API server serves, in two requests. One broken API fails neither. */
export async function discover(client: Client): Promise<Discovery> {
  const lists = await Promise.all(
    ['/api', '/apis'].map((path) => client.getPath(path, { accept: AGGREGATED })),
  );
  const kinds: ServedKind[] = [];
  const unavailable: string[] = [];
  for (const { metadata, versions = [] } of (lists as GroupList[]).flatMap(
    ({ items = [] }) => items,
  )) {
    const seen = new Set<string>();
    for (const { version, freshness, resources = [] } of versions) {
      const apiVersion = metadata?.name ? `${metadata.name}/${version}` : version;
      if (freshness === 'Stale') unavailable.push(apiVersion);
      for (const { resource, responseKind, scope, verbs, subresources = [] } of freshness ===
      'Stale'
        ? []
        : resources) {
        if (!responseKind?.kind) continue;
        kinds.push({
          ...defineKind({
            apiVersion,
            kind: responseKind.kind,
            plural: resource,
            namespaced: scope === 'Namespaced',
          }),
          verbs: verbs ?? [],
          subresources: subresources.map(({ subresource }) => subresource),
          preferred: !seen.has(resource),
        });
        seen.add(resource);
      }
    }
  }
  return { kinds, unavailable };
}
