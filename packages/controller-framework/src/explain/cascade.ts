import { groupOf } from '../kinds/kind.js';
import { compareText } from '../values/compare.js';
import { getOrCreate, groupBy } from '../values/maps.js';
import {
  hasFinalizer,
  isDeleting,
  type KubeObject,
  type OwnerReference,
} from '../values/object.js';
import { type Cascade, named, titleOf } from './answer.js';

const DEFINITION = 'apiextensions.k8s.io/CustomResourceDefinition';

/** The metadata of all that could be listed. */
export interface Census {
  readonly objects: readonly KubeObject[];
  /** By `kindId`. An owner of any other kind may well exist. */
  readonly kinds: ReadonlyMap<string, { readonly namespaced: boolean; readonly resource: string }>;
}

export function kindId({ apiVersion, kind }: Pick<KubeObject, 'apiVersion' | 'kind'>): string {
  return `${groupOf(apiVersion)}/${kind}`;
}

/** What goes when the root is deleted as kubectl does it, and which of its dependents stay. */
export function cascadeOf(root: KubeObject, census: Census): Cascade {
  const { objects, kinds } = census;
  const byUid = new Map(objects.map((object) => [object.metadata.uid, object]));
  const dependents = new Map<string, KubeObject[]>();
  for (const object of objects)
    for (const { uid } of object.metadata.ownerReferences ?? [])
      getOrCreate(dependents, uid, () => []).push(object);
  const contents = groupBy(
    objects.flatMap((object) => [
      { object, holder: `/Namespace ${object.metadata.namespace ?? ''}` },
      { object, holder: `${DEFINITION} ${kinds.get(kindId(object))?.resource ?? ''}` },
    ]),
    ({ holder }) => holder,
  );

  const going = new Map([[root.metadata.uid, root]]);
  const deleted: Cascade['deleted'][number][] = [];
  const kept = new Map<KubeObject, string>();
  const take = (object: KubeObject, cause: KubeObject): void => {
    if (going.has(object.metadata.uid)) return;
    going.set(object.metadata.uid, object);
    kept.delete(object);
    deleted.push({ ...named(object), with: named(cause), finalizers: object.metadata.finalizers });
  };
  /** Why this reference keeps its object, if it does. */
  const holdOf = ({ metadata }: KubeObject, reference: OwnerReference): string | undefined => {
    const [kind, owner] = [kinds.get(kindId(reference)), byUid.get(reference.uid)];
    const title = `${reference.kind} ${reference.name}`;
    if (kind?.namespaced && !metadata.namespace)
      return `${title} is in a namespace, so it is never collected`;
    if (going.has(reference.uid)) return undefined;
    if (!kind) return `its owner ${title} cannot be looked up`;
    const isThere = owner && (!kind.namespaced || owner.metadata.namespace === metadata.namespace);
    const isLeaving = owner && isDeleting(owner) && hasFinalizer(owner, 'foregroundDeletion');
    return isThere && !isLeaving ? `${title} owns it too` : undefined;
  };

  // A Map's iterator also visits what is added meanwhile.
  for (const owner of going.values()) {
    const { uid, name, namespace } = owner.metadata;
    for (const { object } of contents.get(`${kindId(owner)} ${name}`) ?? []) take(object, owner);
    // The policy in kubectl's request replaces a finalizer that was set beforehand.
    const orphans = hasFinalizer(owner, 'orphan') && (owner !== root || isDeleting(root));
    for (const object of dependents.get(uid) ?? []) {
      if (going.has(object.metadata.uid)) continue;
      if (namespace && object.metadata.namespace && object.metadata.namespace !== namespace)
        continue;
      const holds = (object.metadata.ownerReferences ?? []).map((each) => holdOf(object, each));
      const hold = orphans ? `${titleOf(owner)} orphans its dependents` : holds.find(Boolean);
      if (hold) kept.set(object, hold);
      else take(object, owner);
    }
  }
  const stays = [...kept].map(([object, because]) => ({ ...named(object), because }));
  return {
    object: named(root),
    deleted,
    kept: stays.sort((a, b) => compareText(titleOf(a), titleOf(b))),
  };
}
