import { randomUUID } from 'node:crypto';
import type { Kind } from '../kinds/kind.js';
import { applyMergePatch, mergePatchBetween } from '../values/merge-patch.js';
import { type KubeObject, keyOf, type ObjectName } from '../values/object.js';
import { timestamp } from '../values/time.js';
import type { ApiRequest } from './requester.js';
import type { Change } from './writes.js';

export interface Write extends Pick<ApiRequest, 'method' | 'query' | 'body' | 'contentType'> {
  readonly kind: Kind;
  readonly name: ObjectName;
  readonly subresource?: string;
}

interface PlannedWrite {
  /** Absent when the write would change nothing. */
  readonly change?: Change;
  /** About what the server would answer, so that the reconcile can go on. */
  readonly reply: unknown;
}

/** Predicts a write to the object that is stored now. Strategic patches are shown as merge patches. */
export function planWrite(write: Write, stored: KubeObject | undefined, now: number): PlannedWrite {
  const { kind, name, subresource, method, body } = write;
  const subject = { resource: kind.kind, name: keyOf(name) };
  if (method === 'DELETE') return { change: { action: 'delete', ...subject }, reply: stored };
  if (method === 'POST' && subresource) {
    return {
      change: { action: 'create', ...subject, resource: `${kind.kind}/${subresource}` },
      reply: body,
    };
  }
  if (method === 'POST' || !stored) {
    const metadata = { uid: randomUUID(), resourceVersion: '0', creationTimestamp: timestamp(now) };
    return {
      change: { action: 'create', ...subject, after: body },
      // The server gives a new object an empty status, and a controller reads on into it.
      reply: applyMergePatch({ metadata, status: {} }, body),
    };
  }
  const replaces = method === 'PUT' && subresource !== 'scale';
  const { apiVersion, metadata } = stored;
  const unchanging = {
    apiVersion,
    kind: stored.kind,
    metadata: { resourceVersion: metadata.resourceVersion },
  };
  const reply = applyMergePatch(
    replaces ? body : applyMergePatch(stored, body),
    unchanging,
  ) as KubeObject;
  const after = mergePatchBetween(stored, reply);
  return {
    change: after && {
      action: 'update',
      ...subject,
      before: mergePatchBetween(reply, stored),
      after,
    },
    reply,
  };
}
