import type { Selection } from '../client/paths.js';
import { Reader } from '../client/reader.js';
import type { Kind, Whole } from '../kinds/kind.js';
import { getOrCreate } from '../values/maps.js';
import type { KubeObject, ObjectName } from '../values/object.js';

/** Sends each read once, since many objects lead to the same Node or budget. */
export class SnapshotReader extends Reader {
  readonly #lists = new Map<string, Promise<KubeObject[]>>();

  /** It lists, which a manager's own identity may do for every kind. */
  override async get<T extends KubeObject>(
    kind: Kind<T>,
    { namespace, name }: ObjectName,
  ): Promise<Whole<T> | undefined> {
    const found = await this.list(kind, { namespace, fieldSelector: { 'metadata.name': name } });
    // An aggregated API may ignore the selector.
    return found.find(({ metadata }) => metadata.name === name);
  }

  override list<T extends KubeObject>(kind: Kind<T>, selection?: Selection): Promise<Whole<T>[]> {
    const id = JSON.stringify([kind.apiVersion, kind.plural, selection]);
    return getOrCreate(this.#lists, id, () => super.list(kind, selection)) as Promise<Whole<T>[]>;
  }
}
