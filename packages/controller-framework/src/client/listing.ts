import type { Kind } from '../kinds/kind.js';
import { isRecord } from '../values/json.js';
import type { KubeObject } from '../values/object.js';
import { type ListMetadata, Unparsed } from './codec.js';
import { TransportError } from './errors.js';
import { jsonCodec } from './json-codec.js';
import { collectionPath, type Selection, selectionQuery } from './paths.js';
import type { Requester } from './requester.js';
import { unreadable } from './unreadable.js';

export const PAGE_SIZE = 500;
const LARGEST_PAGE_SIZE = 2500;

interface ListRequest {
  readonly kind: Kind;
  readonly selection: Selection;
  readonly metadataOnly?: boolean;
  readonly signal: AbortSignal;
}

/**
 * Hands on each object of one consistent, current list as it arrives, and resolves to the list's
 * version. No version is asked for: a cached one can be old.
 */
export async function listEach(
  requester: Requester,
  { kind, selection, metadataOnly, signal }: ListRequest,
  onObject: (object: KubeObject) => void,
): Promise<string> {
  let listed = 0;
  const ahead = new Map<string, Promise<ListMetadata>>();
  const readPage = (token?: string, previous?: Promise<unknown>): Promise<ListMetadata> => {
    const page: Promise<ListMetadata> = requester.read(
      {
        method: 'GET',
        path: collectionPath(kind, selection.namespace),
        query: { ...selectionQuery(selection), limit: pageSizeAfter(listed), continue: token },
        accept: jsonCodec.accept(metadataOnly ? 'PartialObjectMetadataList' : undefined),
        signal,
      },
      async (bytes) => {
        await previous;
        return jsonCodec.readList(bytes, {
          onObject(object) {
            listed++;
            onObject(received(kind, object));
          },
          // The server makes the next page while this one is parsed.
          onEarlyMetadata(metadata) {
            if (metadata.continue) ahead.set(metadata.continue, readPage(metadata.continue, page));
          },
        });
      },
    );
    // Nobody awaits a page that follows one which failed.
    page.catch(() => undefined);
    return page;
  };
  let metadata = await readPage();
  while (metadata.continue)
    metadata = await (ahead.get(metadata.continue) ?? readPage(metadata.continue));
  return metadata.resourceVersion;
}

/** For each page etcd counts all the keys that remain, so a long list is quicker in larger pages. */
function pageSizeAfter(listed: number): number {
  return Math.min(Math.max(Math.round(listed / 5), PAGE_SIZE), LARGEST_PAGE_SIZE);
}

export async function listAll(requester: Requester, request: ListRequest): Promise<KubeObject[]> {
  const objects: KubeObject[] = [];
  await listEach(requester, request, (object) => objects.push(object));
  return objects;
}

/** Gives a freshly parsed object of a list, watch or reply one shape: with a type, without managed fields. */
export function received({ apiVersion, kind }: Kind, raw: unknown): KubeObject {
  if (!isRecord(raw) || !isRecord(raw.metadata))
    throw new TransportError(`the reply has a ${kind} without metadata`);
  const object = Object.assign(raw as unknown as { metadata: KubeObject['metadata'] }, {
    apiVersion,
    kind,
  });
  if ('managedFields' in object.metadata) {
    const { managedFields, ...metadata } = object.metadata;
    object.metadata = metadata;
  }
  return raw instanceof Unparsed ? unreadable(object, 'cannot parse it') : object;
}
