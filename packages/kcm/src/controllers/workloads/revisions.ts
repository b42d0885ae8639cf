import {
  controlledBy,
  type Draft,
  type ObjectName,
  RawJson,
  stringifyJson,
} from '@outtree/controller-framework';
import { stringifyLikeGo } from '@outtree/controller-framework/component';
import type {
  ControllerRevision,
  DaemonSet,
  PodTemplateSpec,
  StatefulSet,
} from '@outtree/controller-framework/kinds';
import { compareInt64 } from '../../numbers.js';
import { olderFirst } from './family.js';
import { remembering } from '../../views/remembering.js';
import { revisionHash } from './hash.js';

/** On a DaemonSet's pods it holds the hash of their revision, and on a StatefulSet's its name. */
export const REVISION_LABEL = 'controller-revision-hash';

const MAX_PREFIX_LENGTH = 223;
const MAX_INT64 = 2n ** 63n - 1n;

export type Revised = DaemonSet | StatefulSet;

/** The `data` of a revision, in upstream's bytes: it compares them, and restarts pods if they differ. */
export function revisionData(template: PodTemplateSpec): string {
  return inUpstreamBytes({ spec: { template: { ...template, $patch: 'replace' } } });
}

/** Remembered, because most passes are caused by pods. */
export const dataOf: (revision: ControllerRevision) => string = remembering(({ data }) =>
  inUpstreamBytes(data ?? null),
);

export const wantedDataOf: (owner: Revised) => string = remembering(({ spec }) =>
  revisionData(spec.template),
);

/** Upstream passes every number through a float64, so the largest integers are rounded here too. */
function inUpstreamBytes(data: unknown): string {
  return stringifyLikeGo(JSON.parse(stringifyJson(data)));
}

/** The template in a revision, without the `creationTimestamp: null` that releases up to 1.33 wrote. */
export function templateIn(revision: ControllerRevision): PodTemplateSpec {
  return templateInData(dataOf(revision));
}

export function templateInData(text: string): PodTemplateSpec {
  const data = JSON.parse(text) as { spec?: { template?: PodTemplateSpec } } | null;
  const template = data?.spec?.template ?? {};
  // A reviver would recurse, and a template's metadata can be nested deeper than the stack allows.
  const parts: unknown[] = [template];
  for (const part of parts) {
    if (typeof part !== 'object' || !part) continue;
    const members = part as Record<string, unknown>;
    delete members.$patch;
    if (members.creationTimestamp === null) delete members.creationTimestamp;
    for (const member of Object.values(members)) parts.push(member);
  }
  return template;
}

export function lowestFirst(a: ControllerRevision, b: ControllerRevision): number {
  return compareInt64(a.revision, b.revision) || olderFirst(a, b);
}

/** The largest int64 has no successor, and is used again. */
export function nextRevision(last: number | bigint = 0): number {
  const next = BigInt(last) < MAX_INT64 ? BigInt(last) + 1n : MAX_INT64;
  // The API's types say `number`, although a value beyond 2^53 is read and written as a bigint.
  return (Number.isSafeInteger(Number(next)) ? Number(next) : next) as number;
}

export interface Recording {
  readonly owner: Revised;
  /** The revision that already holds the owner's template. */
  readonly match: ControllerRevision | undefined;
  /** The number that it must have at least. */
  readonly number: number;
  readonly hashLabel: string;
}

/** A revision of the owner's template. Each count of collisions gives it another name. */
export function draftRevision(
  { owner, number, hashLabel }: Recording,
  collisionCount: number | undefined,
): Draft<ControllerRevision> & { readonly metadata: ObjectName } {
  const { namespace, name, annotations } = owner.metadata;
  const data = wantedDataOf(owner);
  const hash = revisionHash(data, collisionCount);
  const metadata = {
    namespace,
    name: `${name.slice(0, MAX_PREFIX_LENGTH)}-${hash}`,
    labels: { ...owner.spec.template.metadata?.labels, [hashLabel]: hash },
    annotations,
    ownerReferences: [controlledBy(owner)],
  };
  return { metadata, revision: number, data: new RawJson(data) };
}

interface Place {
  readonly draft: ReturnType<typeof draftRevision>;
  /** The revision of that name, which holds the owner's template. Without one the name is free. */
  readonly twin: ControllerRevision | undefined;
  readonly collisionCount: number | undefined;
}

/** The first name, from the owner's count of collisions on, that no other template has taken. */
export function placeFor(
  recording: Recording,
  stored: (name: ObjectName) => ControllerRevision | undefined,
): Place {
  const { owner } = recording;
  for (let { collisionCount } = owner.status; ; collisionCount = (collisionCount ?? 0) + 1) {
    const draft = draftRevision(recording, collisionCount);
    const twin = stored(draft.metadata);
    if (!twin || dataOf(twin) === wantedDataOf(owner)) return { draft, twin, collisionCount };
  }
}
