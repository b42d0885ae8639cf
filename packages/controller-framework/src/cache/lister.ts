import { listEach, type ListRequest, received } from '../client/listing.js';
import type { Requester } from '../client/requester.js';
import { streamEach } from '../client/streamed-list.js';
import type { Staging } from './mirror.js';

/** Makes the lists of one watch. A long one is streamed where the server can, and else paged. */
export class Lister {
  /** The last stream failed halfway, as the next might, so pages get their turn. */
  #mustPage = false;

  constructor(private readonly requester: Requester) {}

  /** Resolves to the list's version. */
  async list(request: ListRequest, staging: Staging): Promise<string> {
    const streamRest = this.#mustPage ? undefined : () => this.#stream(request, staging);
    const version = await listEach(this.requester, request, staging.add, streamRest);
    this.#mustPage = false;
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
