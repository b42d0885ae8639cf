import type { Discovery, ServedKind } from '../client/discovery.js';
import type { Selection } from '../client/paths.js';
import type { Reader } from '../client/reader.js';
import { type Kind, resourceName } from '../kinds/kind.js';
import type { Clock } from '../support/clock.js';
import { mapConcurrently } from '../support/concurrency.js';
import { UsageError } from '../support/errors.js';
import { compareText } from '../values/compare.js';
import { getOrCreate } from '../values/maps.js';
import type { KubeObject, ObjectName } from '../values/object.js';
import { type Cascade, type Explanation, named, type StuckList, titleOf } from './answer.js';
import { cascadeOf, kindId } from './cascade.js';
import { causesIn, type Examined, follow, idOf, linksIn, type Look } from './chain.js';
import type { Examiner } from './examiner.js';
import type { Gaps } from './gaps.js';
import { kindReferred, storedKinds } from './kind-names.js';
import { warningsOf, whoLeads, withEvents } from './records.js';

const AT_ONCE = 8;

interface Parts {
  readonly examiner: Pick<Examiner, 'examine' | 'wholeKind'>;
  readonly discovery: Discovery;
  readonly reader: Reader;
  readonly gaps: Gaps;
  /** The controllers' time. */
  readonly clock: Clock;
  readonly lease: ObjectName;
}

/** The three questions of `explain`: about one object, about its deletion, and about all. */
export class Investigation {
  readonly #examined = new Map<string, Promise<Examined>>();

  constructor(private readonly parts: Parts) {}

  async explain(kind: Kind, name: ObjectName): Promise<Explanation> {
    const { reader, gaps, clock, lease } = this.parts;
    const root = await this.#require(kind, name);
    const object = await follow(
      root,
      await this.#examine(kind, root, true),
      this.#look,
      clock.now(),
    );
    const manager = linksIn(object).some(({ changes }) => changes?.length)
      ? await gaps.attempt('the Lease', () => whoLeads(reader, lease, clock.now()))
      : undefined;
    return { object, causes: causesIn(object), manager };
  }

  async cascade(kind: Kind, name: ObjectName): Promise<Cascade> {
    const root = await this.#require(kind, name);
    // Only its own namespace can hold the dependents of a namespaced object.
    const { namespace } = root.metadata;
    const lists = await mapConcurrently(this.#storedKinds(), AT_ONCE, async (each) => ({
      kind: each,
      objects: await this.#list(each, { namespace }),
    }));
    return cascadeOf(root, {
      objects: lists.flatMap(({ objects = [] }) => objects),
      kinds: new Map(
        lists
          .filter(({ objects }) => objects)
          .map(({ kind: each }) => [kindId(each), { ...each, resource: resourceName(each) }]),
      ),
    });
  }

  async stuck(namespace: string | undefined, stuckForMs: number): Promise<StuckList> {
    const { examiner, clock } = this.parts;
    const now = clock.now();
    const latest = now - stuckForMs;
    const stuck: StuckList['stuck'][number][] = [];
    const consider = async (kind: Kind, object: KubeObject): Promise<void> => {
      const found = await this.#examine(kind, object);
      const waits = found.waits
        .filter(({ since = Infinity }) => since <= latest)
        .sort((a, b) => Number(a.since) - Number(b.since));
      const link = await follow(object, { ...found, waits }, this.#look, now);
      const [[wait], [cause]] = [link.waits ?? [], causesIn(link)];
      if (!wait || !cause) return;
      const { reason, message, seconds } = wait;
      stuck.push({ ...named(object), reason, message, seconds, cause });
    };
    for (const kind of this.#storedKinds()) {
      const isNamespace = resourceName(kind) === 'namespaces';
      if (namespace && !kind.namespaced && !isNamespace) continue;
      const own = isNamespace && namespace ? { 'metadata.name': namespace } : undefined;
      const objects = await this.#list(
        kind,
        { namespace, fieldSelector: own },
        examiner.wholeKind(kind),
      );
      const old = objects?.filter(
        ({ metadata }) => Date.parse(metadata.creationTimestamp) <= latest,
      );
      await mapConcurrently(old ?? [], AT_ONCE, (object) => consider(kind, object));
    }
    stuck.sort(
      (a, b) => Number(b.seconds) - Number(a.seconds) || compareText(titleOf(a), titleOf(b)),
    );
    return { stuckForSeconds: stuckForMs / 1000, stuck };
  }

  #storedKinds(): ServedKind[] {
    const { discovery, gaps } = this.parts;
    for (const api of discovery.unavailable) gaps.note(api, 'the API does not answer');
    return storedKinds(discovery);
  }

  #list(kind: Kind, selection: Selection, whole?: Kind): Promise<KubeObject[] | undefined> {
    const { gaps, reader } = this.parts;
    return gaps.attempt(resourceName(kind), () =>
      whole ? reader.list(whole, selection) : reader.listMetadata(kind, selection),
    );
  }

  #get(kind: Kind, { namespace, name }: ObjectName): Promise<KubeObject | undefined> {
    const { reader, examiner } = this.parts;
    const scope = kind.namespaced ? namespace : undefined;
    return reader.get(examiner.wholeKind(kind) ?? kind, { namespace: scope, name });
  }

  async #require(kind: Kind, name: ObjectName): Promise<KubeObject> {
    const object = await this.parts.gaps.inTime(() => this.#get(kind, name));
    if (object) return object;
    const place = kind.namespaced ? ` in the namespace ${JSON.stringify(name.namespace)}` : '';
    throw new UsageError(`there is no ${kind.kind} ${JSON.stringify(name.name)}${place}`);
  }

  #examine(kind: Kind, object: KubeObject, isAsked = false): Promise<Examined> {
    const { examiner, reader, gaps, clock } = this.parts;
    return getOrCreate(this.#examined, idOf(object), async () => {
      const found = await examiner.examine(kind, object, isAsked);
      if (found.waits.length === 0) return found;
      const events = await gaps.attempt('events', () => warningsOf(reader, object));
      return withEvents(found, events ?? [], clock.now());
    });
  }

  readonly #look: Look = async (reference) => {
    const { discovery, gaps } = this.parts;
    const kind = kindReferred(reference, discovery);
    if (!kind) return 'named';
    const known = this.#examined.get(idOf(reference));
    if (known) return known;
    const read = await gaps.attempt(titleOf(reference), async () => ({
      object: await this.#get(kind, named(reference)),
    }));
    if (!read) return 'unreadable';
    return read.object ? this.#examine(kind, read.object) : 'absent';
  };
}
