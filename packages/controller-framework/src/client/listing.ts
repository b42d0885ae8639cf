import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Kind } from '../kinds/kind.js';
import type { KubeObject } from '../values/object.js';
import { withoutPodManagedFields } from './managed-fields.js';
import { collectionPath, type Selection, selectionQuery } from './paths.js';
import { parseReply, type Requester } from './requester.js';

export const PAGE_SIZE = 500;
const LARGEST_PAGE_SIZE = 2500;
/** A list of a built-in kind begins with its metadata. */
const TOKEN_BEFORE_ITEMS = /^\{[^[]*?"continue":"([\w-]+)"/;

export interface Page {
  readonly items: KubeObject[];
  readonly resourceVersion: string;
}

interface ListRequest {
  readonly kind: Kind;
  readonly selection: Selection;
  readonly metadataOnly?: boolean;
  readonly signal: AbortSignal;
}

interface ListReply {
  readonly metadata: { readonly resourceVersion: string; readonly continue?: string };
  readonly items: readonly unknown[] | null;
}

/** The pages of one consistent, current list. No version is asked for: a cached one can be old. */
export async function* listPages(
  requester: Requester,
  { kind, selection, metadataOnly, signal }: ListRequest,
): AsyncGenerator<Page> {
  let listed = 0;
  const request = (token?: string): Promise<string> =>
    requester.text({
      method: 'GET',
      path: collectionPath(kind, selection.namespace),
      query: { ...selectionQuery(selection), limit: pageSizeAfter(listed), continue: token },
      accept: metadataOnly ? acceptAs('PartialObjectMetadataList') : undefined,
      signal,
    });
  for (let text = await request(); ;) {
    const token = TOKEN_BEFORE_ITEMS.exec(text)?.[1];
    const ahead = token === undefined ? undefined : request(token);
    if (ahead) {
      // The caller may stop early, and never await it.
      ahead.catch(() => undefined);
      // Lets the request leave, so that the server makes that page while this one is parsed.
      await nextTurn();
      await nextTurn();
    }
    const { metadata, items } = parseReply(withoutPodManagedFields(text)) as ListReply;
    listed += items?.length ?? 0;
    yield {
      items: (items ?? []).map((item) => received(kind, item)),
      resourceVersion: metadata.resourceVersion,
    };
    if (!metadata.continue) return;
    text = await (ahead ?? request(metadata.continue));
  }
}

/** For each page etcd counts all the keys that remain, so a long list is quicker in larger pages. */
function pageSizeAfter(listed: number): number {
  return Math.min(Math.max(Math.round(listed / 5), PAGE_SIZE), LARGEST_PAGE_SIZE);
}

export async function listAll(requester: Requester, request: ListRequest): Promise<KubeObject[]> {
  const objects: KubeObject[] = [];
  for await (const { items } of listPages(requester, request)) objects.push(...items);
  return objects;
}

export function acceptAs(form: 'PartialObjectMetadata' | 'PartialObjectMetadataList'): string {
  return `application/json;as=${form};g=meta.k8s.io;v=v1,application/json`;
}

/** Gives a freshly parsed object of a list, watch or reply one shape: with a type, without managed fields. */
export function received({ apiVersion, kind }: Kind, raw: unknown): KubeObject {
  const object = Object.assign(raw as { metadata: KubeObject['metadata'] }, { apiVersion, kind });
  if ('managedFields' in object.metadata) {
    const { managedFields, ...metadata } = object.metadata;
    object.metadata = metadata;
  }
  return object;
}
