import { listEach, type ListRequest, received } from '../client/listing.js';
import type { Requester } from '../client/requester.js';
import { streamEach } from '../client/streamed-list.js';
import type { Staging } from './mirror.js';
import { OlderList } from './recovery.js';
import { isAtLeast } from './versions.js';

/** After this many in a row, etcd is taken to have been restored from a backup. */
const DOUBTED_LISTS = 3;

/** Makes the lists of one watch. A long one is streamed where the server can, and else paged. */
export class Lister {
  /** The last stream failed halfway, as the next might, so pages get their turn. */
  #mustPage = false;
  #olderLists = 0;

  constructor(
    private readonly requester: Requester,
    private readonly mayStream: boolean,
  ) {}

  /** Resolves to the list's version. One before `known` is believed only if it keeps coming. */
  async list(request: ListRequest, staging: Staging, known = ''): Promise<string> {
    const stream = (): Promise<string | undefined> => this.#stream(request, staging);
    const streamRest = this.mayStream && !this.#mustPage ? stream : undefined;
    const version = await listEach(this.requester, request, staging.add, streamRest);
    this.#mustPage = false;
    if (!isAtLeast(version, known) && ++this.#olderLists <= DOUBTED_LISTS)
      throw new OlderList('the list is older than the cache');
    this.#olderLists = 0;
    return version;
  }

  /** Resolves to nothing, with the staging as it was, if the server sends no object. */
  async #stream(request: ListRequest, staging: Staging): Promise<string | undefined> {
    try {
      const version = await streamEach(this.requester, request, (raw) => {
        if (!this.#mustPage) staging.clear();
        this.#mustPage = true;
        staging.add(received(request.kind, raw));
      });
      return this.#mustPage ? version : undefined;
    } catch (error) {
      if (this.#mustPage) throw error;
      return undefined;
    }
  }
}
