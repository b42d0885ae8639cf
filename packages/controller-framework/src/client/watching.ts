import { withTimeout } from '../support/signals.js';
import type { Frame } from './codec.js';
import { acceptFor, codecFor } from './extent.js';
import type { ListRequest } from './listing.js';
import { collectionPath, selectionQuery } from './paths.js';
import type { Requester } from './requester.js';

const LATE_END_MS = 15_000;
const STREAMED_LIST = { sendInitialEvents: true, resourceVersionMatch: 'NotOlderThan' };

interface WatchRequest extends ListRequest {
  /** Only what came after it is sent. Without it, a streamed list comes first. */
  readonly resourceVersion?: string;
  readonly timeoutSeconds: number;
}

/** Hands on each frame until the server ends the watch. Rejects if it does not, well past its time. */
export function watchEach(
  requester: Requester,
  { kind, selection, extent = 'whole', resourceVersion, timeoutSeconds, signal }: WatchRequest,
  onFrame: (frame: Frame) => void,
): Promise<void> {
  const { clock } = requester.connection.instruments;
  return withTimeout(clock, timeoutSeconds * 1000 + LATE_END_MS, signal, async (deadline) => {
    const reply = await requester.stream({
      method: 'GET',
      path: collectionPath(kind, selection.namespace),
      query: {
        ...selectionQuery(selection),
        watch: true,
        allowWatchBookmarks: true,
        resourceVersion,
        ...(resourceVersion === undefined && STREAMED_LIST),
        timeoutSeconds,
      },
      accept: acceptFor(kind, extent, 'watch'),
      signal: deadline,
    });
    await codecFor(extent, reply)
      .readFrames(reply.bytes, (frame) => {
        deadline.throwIfAborted();
        onFrame(frame);
      })
      .finally(() => deadline.throwIfAborted());
  });
}
