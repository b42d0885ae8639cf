import { ApiError, type Status, TransportError } from '../client/errors.js';
import { withoutPodManagedFields } from '../client/managed-fields.js';
import { isRecord, parseJson } from '../values/json.js';

// etcd stores at most 1.5 MiB an object by default, and JSON's escapes can take six times that.
const MAX_FRAME_CHARACTERS = 32 * 1024 * 1024;

export interface Frame {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  readonly object: { readonly metadata: { readonly resourceVersion: string } };
}

/** Calls back for each frame of a watch, and rejects on an error frame or a broken one. */
export async function readFrames(
  chunks: AsyncIterable<string>,
  onFrame: (frame: Frame) => void,
): Promise<void> {
  let partial = '';
  for await (const chunk of chunks) {
    const lines = chunk.split('\n');
    const rest = lines.pop() ?? '';
    for (const line of lines) {
      const text = partial + line;
      partial = '';
      if (text.trim()) onFrame(parseFrame(text));
    }
    partial += rest;
    if (partial.length > MAX_FRAME_CHARACTERS)
      throw new TransportError('a watch frame is larger than 32 MiB');
  }
  if (partial.trim()) onFrame(parseFrame(partial));
}

function parseFrame(text: string): Frame {
  const frame = parseOrUndefined(text);
  if (isRecord(frame) && isRecord(frame.object)) {
    const { type, object } = frame;
    if (type === 'ERROR') throw new ApiError((object as Status).code ?? 500, object);
    const known =
      type === 'MODIFIED' || type === 'ADDED' || type === 'DELETED' || type === 'BOOKMARK';
    if (known && isRecord(object.metadata)) return frame as unknown as Frame;
  }
  throw new TransportError('a watch frame was cut off, or is not a watch event');
}

// The parser's message would quote the frame, which can hold a secret.
function parseOrUndefined(text: string): unknown {
  try {
    return parseJson(withoutPodManagedFields(text));
  } catch {
    return undefined;
  }
}
