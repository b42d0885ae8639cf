import { defineKind, type Kind } from '../kinds/kind.js';
import { readApiGroups } from './api-groups.js';
import type { Reader } from './reader.js';

/** A kind as discovery describes it. Its objects are untyped. */
export interface ServedKind extends Kind {
  /** Its singular and its short names. */
  readonly aliases?: readonly string[];
  readonly verbs: readonly string[];
  readonly subresources: readonly string[];
  /** True for the one version of each resource that its group prefers. */
  readonly preferred: boolean;
}

/**
 * What the API server served at one moment. A kind of an `unavailable` API is unknown, not absent.
 */
export interface Discovery {
  /** Every resource in every version that is served. */
  readonly kinds: readonly ServedKind[];
  /** The `group/version` of each API that is registered and does not answer. */
  readonly unavailable: readonly string[];
}

/** Asks what the API server serves. One broken API fails no other. */
export async function discover(client: Reader): Promise<Discovery> {
  const groups = await Promise.all([readApiGroups(client, '/api'), readApiGroups(client, '/apis')]);
  const kinds: ServedKind[] = [];
  const unavailable: string[] = [];
  for (const { metadata, versions = [] } of groups.flat()) {
    const seen = new Set<string>();
    for (const { version, freshness, resources = [] } of versions) {
      const apiVersion = metadata?.name ? `${metadata.name}/${version}` : version;
      if (freshness === 'Stale') {
        unavailable.push(apiVersion);
        continue;
      }
      for (const {
        resource,
        responseKind,
        scope,
        verbs,
        subresources = [],
        ...names
      } of resources) {
        if (!responseKind?.kind) continue;
        kinds.push({
          ...defineKind({
            apiVersion,
            kind: responseKind.kind,
            plural: resource,
            namespaced: scope === 'Namespaced',
          }),
          aliases: [names.singularResource || [], names.shortNames ?? []].flat(),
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
