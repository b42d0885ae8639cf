// Pure: what a declared child is sent as, and whether the stored one is already that.

import { createHash } from 'node:crypto';
import { type Draft, type Kind, resourceName, type WrittenAs } from '../kinds/kind.js';
import { isRecord } from '../values/json.js';
import { lookup } from '../values/maps.js';
import {
  annotationOf,
  controllerOf,
  type KubeObject,
  keyOf,
  type ObjectName,
} from '../values/object.js';
import { Quantity } from '../values/quantity.js';
import { controlledBy } from './ownership.js';

/** Names the loop, so that it caches only its own children. */
export const DECLARED_BY = 'outtree.io/declared-by';
/** Names the owner, which a reference cannot do from another namespace. */
const OWNER = 'outtree.io/owner';
/** A digest of the names of the applied fields. Their values are left out, as they may be secret. */
const FIELDS = 'outtree.io/applied-fields';
const AMOUNTS = ['limits', 'requests', 'hard', 'capacity', 'overhead'];

/** An object that an owner should have. */
export interface Child {
  readonly kind: Kind;
  readonly draft: Partial<Draft<KubeObject>>;
}

export type Applied = Draft<KubeObject> & { readonly metadata: ObjectName };

/** Declares one child. Its name and its namespace are the owner's unless the draft gives them. */
export function child<T extends KubeObject, W extends KubeObject = T>(
  kind: Kind<T> & WrittenAs<W>,
  draft: NoInfer<Omit<Draft<W>, 'metadata'> & Partial<Pick<Draft<W>, 'metadata'>>>,
): Child {
  return { kind, draft };
}

export function appliedFor(
  { kind, draft }: Child,
  ownerKind: Kind,
  owner: KubeObject,
  declarer: string,
): Applied {
  const {
    name = owner.metadata.name,
    namespace: given,
    labels,
    annotations,
    ownerReferences = [],
  } = draft.metadata ?? {};
  const namespace = kind.namespaced ? (given ?? owner.metadata.namespace) : undefined;
  if (kind.namespaced && !namespace)
    throw new TypeError(`the child ${kind.kind} ${name} needs a namespace`);
  const canRefer = !ownerKind.namespaced || namespace === owner.metadata.namespace;
  const body = resourceName(kind) === 'secrets' ? withoutStringData(draft) : draft;
  const metadata = {
    ...draft.metadata,
    name,
    namespace,
    labels: { ...labels, [DECLARED_BY]: declarer },
    annotations: { ...annotations, [OWNER]: `${resourceName(ownerKind)}/${keyOf(owner)}` },
    ownerReferences: [...ownerReferences, ...(canRefer ? [controlledBy(owner)] : [])],
  };
  const fields = digest(fieldsOf({ ...body, metadata }));
  return {
    ...body,
    metadata: { ...metadata, annotations: { ...metadata.annotations, [FIELDS]: fields } },
  };
}

/** The key of the owner that declared the object, if that is of this kind. */
export function declaringKey(object: KubeObject, ownerKind: Kind): string | undefined {
  const prefix = `${resourceName(ownerKind)}/`;
  const owner = annotationOf(object, OWNER);
  return owner?.startsWith(prefix) ? owner.slice(prefix.length) : undefined;
}

/** An object that a person or another owner made is never taken over, or pruned. */
export function belongsTo(object: KubeObject, ownerKind: Kind, owner: KubeObject): boolean {
  const controller = controllerOf(object);
  if (controller?.uid === owner.metadata.uid) return true;
  const isFree =
    !controller || (controller.kind === ownerKind.kind && controller.name === owner.metadata.name);
  return isFree && declaringKey(object, ownerKind) === keyOf(owner);
}

/** Whether the stored value has all that is wanted, in the form that the API server gives it. */
export function shows(stored: unknown, wanted: unknown, isAmount = false): boolean {
  if (wanted === undefined) return true;
  if (Array.isArray(wanted)) {
    const items: unknown = stored ?? [];
    return (
      Array.isArray(items) &&
      items.length === wanted.length &&
      wanted.every((item, at) => shows(items[at], item))
    );
  }
  if (!isRecord(wanted))
    return (stored ?? null) === wanted || (isAmount && areEqualAmounts(stored, wanted));
  const members = stored ?? {};
  return (
    isRecord(members) &&
    Object.entries(wanted).every(([key, value]) =>
      shows(lookup(members, key), value, isAmount || AMOUNTS.includes(key)),
    )
  );
}

export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

function areEqualAmounts(a: unknown, b: unknown): boolean {
  try {
    return Quantity.parse(String(a)).compare(Quantity.parse(String(b))) === 0;
  } catch {
    return false;
  }
}

function fieldsOf(value: unknown): string {
  if (typeof value !== 'object' || value === null) return '';
  const fields = Object.entries(value).filter(([, member]) => member !== undefined);
  return `{${fields
    .map(([key, member]) => JSON.stringify(key) + fieldsOf(member))
    .sort()
    .join()}}`;
}

/** The server moves these into `data`, where no later apply would remove them. */
function withoutStringData({
  stringData,
  ...secret
}: Child['draft'] & { stringData?: object; data?: object }): Child['draft'] {
  const encoded = Object.entries(stringData ?? {}).map(
    ([key, text]) => [key, Buffer.from(String(text)).toString('base64')] as const,
  );
  return { ...secret, data: { ...secret.data, ...Object.fromEntries(encoded) } } as Child['draft'];
}
