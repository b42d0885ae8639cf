import type { Kind } from '../kinds/kind.js';
import { isRecord } from '../values/json.js';
import type { KubeObject } from '../values/object.js';
import { isGone, isOutcomeUnknown } from './errors.js';
import { jsonCodec } from './json-codec.js';
import { listAll, received } from './listing.js';
import { collectionPath, objectPath } from './paths.js';
import type { ReaderSettings } from './reader.js';
import type { Write, WritePolicy } from './writes.js';

export interface ClientSettings extends ReaderSettings, WritePolicy {}

/** Sends a write that has passed the gate, and reports what came of it. */
export async function sendWrite(
  settings: ClientSettings,
  write: Write,
  target?: KubeObject,
): Promise<unknown> {
  const { requester, signal, observe, assertAllowed } = settings;
  const { kind, name, subresource, method } = write;
  const path = objectPath(kind, name, subresource);
  const creates = method === 'POST' && !subresource;
  const { clock } = requester.connection.instruments;
  const createdAt = creates ? clock.monotonic() : undefined;
  const deleted =
    method === 'DELETE' && target && ({ type: 'deleted', kind, object: target } as const);
  try {
    const request = {
      ...write,
      path: creates ? collectionPath(kind, name.namespace) : path,
      signal,
      beforeSend: assertAllowed,
    };
    const reply = await requester.read(request, ({ bytes }) => jsonCodec.readObject(bytes));
    if (deleted) {
      observe?.(deleted);
      return reply;
    }
    if (!isRecord(reply) || reply.kind !== kind.kind) {
      observe?.({ type: 'unknown', kind, name });
      return reply;
    }
    const object = received(kind, reply);
    observe?.({ type: 'stored', kind, object, createdAt });
    return object;
  } catch (error) {
    if (deleted && isGone(error)) observe?.(deleted);
    if (isOutcomeUnknown(error)) observe?.({ type: 'unknown', kind, name });
    throw error;
  }
}

export async function sendCollectionDelete(
  { requester, signal, assertAllowed }: ClientSettings,
  kind: Kind,
  namespace: string,
): Promise<void> {
  const path = collectionPath(kind, namespace);
  const body = { apiVersion: 'v1', kind: 'DeleteOptions', propagationPolicy: 'Background' };
  // The reply can hold every deleted object, so it is read and not kept.
  await requester.read(
    { method: 'DELETE', path, body, signal, beforeSend: assertAllowed },
    ({ bytes }) => bytes(() => undefined),
  );
}

/** Reads one object by listing it, which a manager's own identity may do for every kind. */
export async function readBack(
  { requester, reader = requester, signal }: ClientSettings,
  { kind, name }: Pick<Write, 'kind' | 'name'>,
): Promise<KubeObject | undefined> {
  const selection = { namespace: name.namespace, fieldSelector: { 'metadata.name': name.name } };
  return (await listAll(reader, { kind, selection, signal }))[0];
}
