import {
  claimChildren,
  type Client,
  controlledBy,
  isAlreadyExists,
  isNamespaceGone,
  type Kind,
  messageOf,
  RawJson,
  ReconcileError,
  type Store,
  stringifyJson,
  stringifyLikeGo,
} from '@outtree/controller-framework';
import {
  ControllerRevision,
  type DaemonSet,
  type PodTemplateSpec,
  type StatefulSet,
} from '@outtree/controller-framework/kinds';
import { olderFirst } from '../../common/family.js';
import { revisionHash } from './hash.js';

/** On a DaemonSet's pods it holds the hash of their revision, and on a StatefulSet's its name. */
export const REVISION_LABEL = 'controller-revision-hash';

const MAX_PREFIX_LENGTH = 223;

type Revised = DaemonSet | StatefulSet;

/** The `data` of a revision, in upstream's bytes: it compares them, and restarts pods if they differ. */
export function revisionData(template: PodTemplateSpec): string {
  return inUpstreamBytes({ spec: { template: { ...template, $patch: 'replace' } } });
}

export function dataOf(revision: ControllerRevision): string {
  return remembered(revision, () => inUpstreamBytes(revision.data ?? null));
}

export function wantedDataOf(owner: Revised): string {
  return remembered(owner, () => revisionData(owner.spec.template));
}

/** Upstream passes every number through a float64, so the largest integers are rounded here too. */
function inUpstreamBytes(data: unknown): string {
  return stringifyLikeGo(JSON.parse(stringifyJson(data)));
}

/** Cached objects never change, and most passes are caused by pods. */
const encoded = new WeakMap<object, string>();

function remembered(object: object, encode: () => string): string {
  const text = encoded.get(object) ?? encode();
  encoded.set(object, text);
  return text;
}

/** The template in a revision, without the `creationTimestamp: null` that releases up to 1.33 wrote. */
export function templateIn(revision: ControllerRevision): PodTemplateSpec {
  const data = JSON.parse(dataOf(revision), (key, value: unknown) =>
    key === '$patch' || (key === 'creationTimestamp' && value === null) ? undefined : value,
  ) as { spec?: { template?: PodTemplateSpec } } | null;
  return data?.spec?.template ?? {};
}

/** The owner's revisions, lowest number first. */
export async function claimRevisions(
  client: Client,
  revisions: Store<ControllerRevision>,
  ownerKind: Kind,
  owner: Revised,
): Promise<ControllerRevision[]> {
  const { selector } = owner.spec;
  const owned = await claimChildren(client, { owner, ownerKind, children: revisions, selector });
  return owned.sort((a, b) => a.revision - b.revision || olderFirst(a, b));
}

interface Recorded {
  readonly revision: ControllerRevision;
  readonly collisionCount: number | undefined;
}

interface Recording {
  readonly owner: Revised;
  /** The revision that already holds the owner's template. */
  readonly match: ControllerRevision | undefined;
  /** The number that it must have at least. */
  readonly number: number;
  readonly hashLabel: string;
}

/** Makes a revision of the owner's template the newest one, by renumbering or by creating it. */
export async function recordRevision(
  client: Client,
  revisions: Store<ControllerRevision>,
  { owner, match, number, hashLabel }: Recording,
): Promise<Recorded> {
  let { collisionCount } = owner.status;
  if (match && match.revision >= number) return { revision: match, collisionCount };
  if (match) {
    // An update would send `data` in other bytes, and it is immutable.
    const revision = await client.patch(ControllerRevision, match, { revision: number });
    return { revision, collisionCount };
  }
  const { namespace, annotations } = owner.metadata;
  const data = wantedDataOf(owner);
  for (; ; collisionCount = (collisionCount ?? 0) + 1) {
    const hash = revisionHash(data, collisionCount);
    const name = { namespace, name: `${owner.metadata.name.slice(0, MAX_PREFIX_LENGTH)}-${hash}` };
    let namesake = revisions.get(name);
    if (!namesake) {
      const labels = { ...owner.spec.template.metadata?.labels, [hashLabel]: hash };
      const metadata = { ...name, labels, annotations, ownerReferences: [controlledBy(owner)] };
      const created = await client
        .create(ControllerRevision, { metadata, revision: number, data: new RawJson(data) })
        .catch((cause: unknown) => {
          if (isAlreadyExists(cause)) return undefined;
          if (isNamespaceGone(cause)) throw cause;
          const message = `Cannot create ControllerRevision ${name.name}: ${messageOf(cause)}`;
          throw new ReconcileError('FailedCreate', message, { cause });
        });
      if (created) return { revision: created, collisionCount };
      namesake = await client.get(ControllerRevision, name);
    }
    if (!namesake) throw new Error(`ControllerRevision ${name.name} was deleted just now`);
    if (dataOf(namesake) === data) return { revision: namesake, collisionCount };
  }
}
