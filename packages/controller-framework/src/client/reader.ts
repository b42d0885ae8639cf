import type { Draft, Kind, Whole } from '../kinds/kind.js';
import type { KubeObject, ObjectName } from '../values/object.js';
import { ignoring, isNotFound } from './errors.js';
import { listAll, received } from './listing.js';
import { collectionPath, objectPath, type Query, type Selection } from './paths.js';
import type { Requester } from './requester.js';

export interface ReaderSettings {
  readonly requester: Requester;
  /** Reads what the controller's role may not. It is `requester` unless given. */
  readonly reader?: Requester;
  readonly signal: AbortSignal;
}

/** The live reads of a client, with no way to write. */
export class Reader {
  readonly #settings: ReaderSettings;

  constructor(settings: ReaderSettings) {
    this.#settings = settings;
  }

  /** Resolves to `undefined` only when the server says that this object does not exist. */
  async get<T extends KubeObject>(kind: Kind<T>, name: ObjectName): Promise<Whole<T> | undefined> {
    const served = this.served(kind);
    const reply = await this.getPath(objectPath(served, name)).catch(ignoring(isNotFound));
    return reply === undefined ? undefined : (received(served, reply) as Whole<T>);
  }

  /**
   * All the selected objects as of one moment, read in pages and held in memory. Without a
   * namespace it lists them all. It fails if the kind is not served.
   */
  async list<T extends KubeObject>(kind: Kind<T>, selection: Selection = {}): Promise<Whole<T>[]> {
    const { requester, signal } = this.#settings;
    return (await listAll(requester, { kind: this.served(kind), selection, signal })) as Whole<T>[];
  }

  /**
   * Like `list`, but the server sends only each object's metadata. `asCache` lists as the caches
   * do: with the program's own identity, and outside the controller's rate limit.
   */
  listMetadata(
    kind: Kind,
    selection: Selection = {},
    { asCache }: { readonly asCache?: boolean } = {},
  ): Promise<KubeObject[]> {
    const { requester, reader = requester, signal } = this.#settings;
    return listAll(asCache ? reader : requester, {
      kind: this.served(kind),
      selection,
      extent: 'metadata',
      signal,
    });
  }

  /** Reads what is not a stored object, such as discovery. The caller escapes the path. */
  getPath(
    path: string,
    options: { readonly query?: Query; readonly accept?: string } = {},
  ): Promise<unknown> {
    const { requester, signal } = this.#settings;
    return requester.json({ ...options, method: 'GET', path, signal });
  }

  /**
   * Reads a subresource that answers in JSON, such as `scale`. It rejects if the object is absent.
   */
  getSubresource(kind: Kind, name: ObjectName, subresource: string): Promise<unknown> {
    return this.getPath(objectPath(this.served(kind), name, subresource));
  }

  /** Asks a question that is posted but not stored, such as a SubjectAccessReview. */
  async review<T extends KubeObject>(
    kind: Kind<T>,
    question: Omit<Draft<T>, 'metadata'>,
  ): Promise<T> {
    const { requester, signal } = this.#settings;
    return (await requester.json({
      method: 'POST',
      path: collectionPath(kind),
      body: question,
      signal,
    })) as T;
  }

  protected served(kind: Kind): Kind {
    return this.#settings.requester.connection.versions.of(kind);
  }
}
