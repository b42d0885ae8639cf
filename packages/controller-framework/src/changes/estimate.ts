import { randomUUID } from 'node:crypto';
import { type Change, changeOf, type Write } from '../client/writes.js';
import { contains } from '../values/compare.js';
import { applyMergePatch, mergePatchBetween } from '../values/merge-patch.js';
import type { KubeObject } from '../values/object.js';
import { timestamp } from '../values/time.js';

export interface Forecast {
  /** Absent when the write would change nothing. */
  readonly change?: Change;
  /** What the server would answer, so that the reconcile can go on. */
  readonly reply: unknown;
}

/** What a write would do to the object, without asking the server. Any patch counts as a merge patch. */
export function estimate(write: Write, stored: KubeObject | undefined, now: number): Forecast {
  const { subresource, method, body } = write;
  const change = changeOf(write);
  if (method === 'DELETE') return { change, reply: stored };
  if (method === 'POST' && subresource) return { change, reply: body };
  if (method === 'POST' || !stored) {
    const metadata = { uid: randomUUID(), resourceVersion: '0', creationTimestamp: timestamp(now) };
    return {
      change: { ...change, action: 'create', after: body },
      // The server gives a new object an empty status, and a controller reads on into it.
      reply: applyMergePatch({ metadata, status: {} }, body),
    };
  }
  // The defaults in a list's items would otherwise look removed.
  if (isApply(write) && contains(stored, body)) return { reply: stored };
  if (subresource === 'scale')
    return update(
      write,
      stored,
      applyMergePatch(stored, { spec: (body as { spec?: object }).spec }),
    );
  return update(write, stored, method === 'PUT' ? body : applyMergePatch(stored, body));
}

export function isApply({ contentType }: Write): boolean {
  return contentType === 'application/apply-patch+yaml';
}

/** The write as the fields in which `result` differs, but for those that the server counts up. */
export function update(write: Write, stored: KubeObject, result: unknown): Forecast {
  const { apiVersion, kind, metadata } = stored;
  const { resourceVersion, generation } = metadata;
  const unchanging = { apiVersion, kind, metadata: { resourceVersion, generation } };
  const reply = applyMergePatch(result, unchanging) as KubeObject;
  const after = mergePatchBetween(stored, reply);
  return {
    change: after && { ...changeOf(write), before: mergePatchBetween(reply, stored), after },
    reply,
  };
}
