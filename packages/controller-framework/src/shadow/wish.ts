// Pure: what a change would still do to an object as it is stored, and how to know it again.

import { createHash } from 'node:crypto';
import { estimate } from '../changes/estimate.js';
import { objectsBehind } from '../changes/record.js';
import { hideSecrets } from '../changes/secrets.js';
import type { Change, Proposal, Write } from '../client/writes.js';
import { isRecord } from '../values/json.js';
import { isDeleting, type KubeObject, keyOf } from '../values/object.js';
import { stringifyJson } from '../values/stringify.js';

const TIMES = /\d{4}-\d\d-\d\dT[\d:.]+Z/g;
/** Deep enough for one annotation, or one count of a status. */
const FIELD_DEPTH = 3;

/** A change that a reconcile wanted, as it may be shown. */
export interface Wish {
  /** The same in each reconcile that wants this kind of change to this object. */
  readonly id: string;
  readonly change: Change & { readonly subresource?: string };
  readonly reason: string;
  readonly objects?: readonly string[];
  /** One for each field that it changes, which stays the same until someone writes that field. */
  readonly marks: readonly string[];
}

export function wishOf(
  { change, why, write }: Omit<Proposal<unknown>, 'live' | 'send'>,
  stored?: KubeObject,
): Wish {
  const { action, resource, before } = change;
  const prefix = write?.generateName;
  const name = prefix ? keyOf({ ...write.name, name: `${prefix}*` }) : change.name;
  const subresource = write?.subresource;
  // The new values can differ at each reconcile, as a time or a signature does.
  const fields = write && action === 'update' ? fieldsOf(before, '', FIELD_DEPTH) : [''];
  return {
    id: [action, resource, name, subresource].join(' '),
    change: hideSecrets({ ...change, name, subresource }),
    reason: why.reason,
    objects: objectsBehind(why),
    marks: fields.map((field) => digest(`${stored?.metadata.uid ?? ''} ${field}`)),
  };
}

/** What is left of the write, or `undefined` if it would change nothing. */
export function remainderOf(
  write: Write,
  stored: KubeObject | undefined,
  now: number,
): Change | undefined {
  if (write.method === 'DELETE' && stored && isDeleting(stored)) {
    const { gracePeriodSeconds = Infinity } = write.body as { gracePeriodSeconds?: number };
    if (gracePeriodSeconds >= (stored.metadata.deletionGracePeriodSeconds ?? 0)) return undefined;
  }
  return estimate(write, stored, now).change;
}

function fieldsOf(value: unknown, path: string, depth: number): string[] {
  const entries = isRecord(value) && depth > 0 ? Object.entries(value) : [];
  return entries.length > 0
    ? entries.flatMap(([key, inner]) => fieldsOf(inner, `${path}.${key}`, depth - 1))
    : [`${path}=${stringifyJson(value ?? null).replace(TIMES, '')}`];
}

function digest(text: string): string {
  return createHash('sha1').update(text).digest('base64');
}
