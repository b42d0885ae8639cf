import type { Kind } from '../kinds/kind.js';
import { isRecord } from '../values/json.js';
import type { KubeObject } from '../values/object.js';
import { type ListMetadata, Unparsed } from './codec.js';
import { TransportError } from './errors.js';
import { acceptFor, codecFor, type Extent } from './extent.js';
import { collectionPath, type Selection, selectionQuery } from './paths.js';
import type { Requester } from './requester.js';
import { unreadable } from './unreadable.js';

export const PAGE_SIZE = 500;
const LARGEST_PAGE_SIZE = 2500;

export interface ListRequest {
  readonly kind: Kind;
  readonly selection: Selection;
  readonly extent?: Extent;
  readonly signal: AbortSignal;
}

/**
 * Hands on each object of one consistent, current list as it arrives, and resolves to the list's
 * version. No version is asked for: a cached one can be old. If the first page is not all,
 * `otherwise` may get the whole list in another way, and resolve to its version.
 */
export async function listEach(
  requester: Requester,
  { kind, selection, extent = 'whole', signal }: ListRequest,
  onObject: (object: KubeObject) => void,
  otherwise?: () => Promise<string | undefined>,
): Promise<string> {
  let listed = 0;
  const ahead = new Map<string, Promise<ListMetadata>>();
  const readPage = (token?: string, previous?: Promise<unknown>): Promise<ListMetadata> => {
    const page: Promise<ListMetadata> = requester.read(
      {
        method: 'GET',
        path: collectionPath(kind, selection.namespace),
        query: { ...selectionQuery(selection), limit: pageSizeAfter(listed), continue: token },
        accept: acceptFor(kind, extent, 'list'),
        signal,
      },
      async (reply) => {
        await previous;
        return codecFor(extent, reply).readList(reply.bytes, {
          onObject(object) {
            listed++;
            onObject(received(kind, object));
          },
          // The server makes the next page while this one is parsed.
          onEarlyMetadata(metadata) {
            if (metadata.continue && (token || !otherwise))
              ahead.set(metadata.continue, readPage(metadata.continue, page));
          },
        });
      },
    );
    // Nobody awaits a page that follows one which failed.
    page.catch(() => undefined);
    return page;
  };
  let metadata = await readPage();
  const version = metadata.continue && (await otherwise?.());
  if (version) return version;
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
