// What the cluster has on record beside an object: its events, and who leads.
import type { Reader } from '../client/reader.js';
import { Lease } from '../kinds/cluster.js';
import { Event } from '../kinds/core.js';
import { type KubeObject, keyOf, type ObjectName } from '../values/object.js';
import { secondsSince } from './answer.js';
import type { Examined } from './chain.js';
import type { Examination } from './examiner.js';
import { isToldBy } from './rehearsal.js';

const MOST_EVENTS = 3;

/** The Warning events of the object. One list serves its whole namespace. */
export async function warningsOf(reader: Reader, { metadata }: KubeObject): Promise<Event[]> {
  const { namespace = 'default', uid } = metadata;
  const all = await reader.list(Event, { namespace, fieldSelector: { type: 'Warning' } });
  return all.filter(({ involvedObject }) => uid && involvedObject.uid === uid);
}

/** A wait that knows no time began with the first event of its reason. The other events are shown. */
export function withEvents(found: Examination, events: readonly Event[], now: number): Examined {
  const began = (reason: string): number | undefined =>
    events
      .filter((event) => event.reason === reason)
      .map(({ firstTimestamp, metadata }) =>
        Date.parse(firstTimestamp ?? metadata.creationTimestamp),
      )
      .sort((a, b) => a - b)[0];
  const oldestFirst = events
    .map(({ reason = '', message = '', series, lastTimestamp, metadata }) => {
      const time = series?.lastObservedTime ?? lastTimestamp ?? metadata.creationTimestamp;
      return { reason, message, seconds: secondsSince(Date.parse(time), now) ?? 0 };
    })
    .sort((a, b) => b.seconds - a.seconds);
  return {
    ...found,
    waits: found.waits.map((wait) => ({ ...wait, since: wait.since ?? began(wait.reason) })),
    events: [...new Map(oldestFirst.map((each) => [each.reason, each])).values()]
      .filter((each) => !isToldBy([...found.waits, ...found.warnings], each))
      .sort((a, b) => a.seconds - b.seconds)
      .slice(0, MOST_EVENTS),
  };
}

export async function whoLeads(reader: Reader, name: ObjectName, now: number): Promise<string> {
  const {
    holderIdentity,
    renewTime,
    leaseDurationSeconds = 0,
  } = (await reader.get(Lease, name))?.spec ?? {};
  return holderIdentity && Date.parse(renewTime ?? '') + leaseDurationSeconds * 1000 > now
    ? `${holderIdentity} holds the Lease ${keyOf(name)}, and should make the changes above. If it does not, see its log`
    : `Nobody holds the Lease ${keyOf(name)}. Unless a manager runs without leader election, none will make the changes above`;
}
