import { listAll } from '../client/listing.js';
import type { ClientSettings } from '../client/writer.js';
import { Event } from '../kinds/core.js';
import type { KubeObject } from '../values/object.js';

/** A failing key is tried again after at most 1,000 s, and its event is then renewed. */
const RECENT_MS = 20 * 60_000;
const CREATE_FAILED = /^Failed\w*Creat|Create(Error|Failed)$/;

/** The live manager's latest report that it could not create something for this object. */
export async function refusalOf(
  { requester, signal }: ClientSettings,
  subject: KubeObject | undefined,
): Promise<string | undefined> {
  if (!subject) return undefined;
  const { namespace = 'default', uid } = subject.metadata;
  const selection = { namespace, fieldSelector: { 'involvedObject.uid': uid, type: 'Warning' } };
  // Without the events, the change simply counts as a disagreement.
  const events = (await listAll(requester, { kind: Event, selection, signal }).catch(
    () => [],
  )) as Event[];
  const oldest = requester.connection.instruments.clock.now() - RECENT_MS;
  return events.findLast(
    ({ reason = '', lastTimestamp, eventTime }) =>
      CREATE_FAILED.test(reason) && Date.parse(lastTimestamp ?? eventTime ?? '') > oldest,
  )?.message;
}
