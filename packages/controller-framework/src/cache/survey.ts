import { acceptFor } from '../client/extent.js';
import { collectionPath, type Query, type Selection } from '../client/paths.js';
import type { Requester } from '../client/requester.js';
import type { Kind } from '../kinds/kind.js';

export interface Stored {
  readonly version: string;
  /** Absent if the server does not say. */
  readonly count: number | undefined;
}

interface Head {
  readonly metadata: {
    readonly resourceVersion: string;
    readonly continue?: string;
    readonly remainingItemCount?: number;
  };
  readonly items?: readonly unknown[] | null;
}

/** Asks where a kind stands, at far less cost than a list. */
export class Survey {
  constructor(
    private readonly requester: Requester,
    private readonly kind: Kind,
    private readonly selection: Selection,
  ) {}

  /** The version that the API server's own cache has reached. */
  async cached(signal: AbortSignal): Promise<string> {
    // No object can have this name.
    const query = { resourceVersion: '0', fieldSelector: 'metadata.name=..' };
    return (await this.#head(query, signal)).metadata.resourceVersion;
  }

  /** What etcd has now, whatever the selectors. */
  async stored(signal: AbortSignal): Promise<Stored> {
    const { metadata, items } = await this.#head({ limit: 1 }, signal);
    const rest = metadata.continue ? metadata.remainingItemCount : 0;
    const count = rest === undefined ? undefined : rest + (items?.length ?? 0);
    return { version: metadata.resourceVersion, count };
  }

  async #head(query: Query, signal: AbortSignal): Promise<Head> {
    const path = collectionPath(this.kind, this.selection.namespace);
    const accept = acceptFor(this.kind, 'metadata', 'list');
    return (await this.requester.json({ method: 'GET', path, query, accept, signal })) as Head;
  }
}
