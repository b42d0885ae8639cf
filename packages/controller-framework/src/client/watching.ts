import type { Kind } from '../kinds/kind.js';
import { withTimeout } from '../support/signals.js';
import type { Frame } from './codec.js';
import { jsonCodec } from './json-codec.js';
import { collectionPath, type Selection, selectionQuery } from './paths.js';
import type { Requester } from './requester.js';

const LATE_END_MS = 15_000;

interface WatchRequest {
  readonly kind: Kind;
  readonly selection: Selection;
  readonly metadataOnly: boolean;
  /** Only what came after it is sent. */
  readonly resourceVersion: string;
  readonly timeoutSeconds: number;
  readonly signal: AbortSignal;
}

/** Hands on each frame until the server ends the watch. Rejects if it does not, well past its time. */
export function watchEach(
  requester: Requester,
  { kind, selection, metadataOnly, resourceVersion, timeoutSeconds, signal }: WatchRequest,
  onFrame: (frame: Frame) => void,
): Promise<void> {
  const { clock } = requester.connection.instruments;
  return withTimeout(clock, timeoutSeconds * 1000 + LATE_END_MS, signal, async (deadline) => {
    const chunks = await requester.stream({
      method: 'GET',
      path: collectionPath(kind, selection.namespace),
      query: {
        ...selectionQuery(selection),
        watch: true,
        allowWatchBookmarks: true,
        resourceVersion,
        timeoutSeconds,
      },
      accept: jsonCodec.accept(metadataOnly ? 'PartialObjectMetadata' : undefined),
      signal: deadline,
    });
    await jsonCodec
      .readFrames(chunks, (frame) => {
        deadline.throwIfAborted();
        onFrame(frame);
      })
      .finally(() => deadline.throwIfAborted());
  });
}
