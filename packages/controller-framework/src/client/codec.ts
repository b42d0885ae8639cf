import { isRecord } from '../values/json.js';
import { ApiError, type Status, TransportError } from './errors.js';

// etcd stores 1.5 MiB an object by default, and JSON's escapes can take six times that.
const MAX_OBJECT_MIB = 256;
const FRAME_TYPES: readonly unknown[] = ['MODIFIED', 'ADDED', 'DELETED', 'BOOKMARK'];

export interface ListMetadata {
  readonly resourceVersion: string;
  readonly continue?: string;
}

export interface ListReader {
  readonly onObject: (object: unknown) => void;
  /** Called before the first object, if the list begins with its metadata. */
  readonly onEarlyMetadata: (metadata: ListMetadata) => void;
}

export interface Frame {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  readonly object: {
    readonly metadata: {
      readonly resourceVersion: string;
      readonly annotations?: Readonly<Record<string, string>>;
    };
  };
}

/** What is left of an object in a list or a frame, if no more than its metadata can be parsed. */
export class Unparsed {
  constructor(readonly metadata: object | undefined) {}
}

/** Hands on each chunk of a body, and resolves at its end. It rejects with what `onChunk` throws. */
export type Bytes = (onChunk: (chunk: Buffer) => void) => Promise<void>;

/**
 * Turns a reply's bytes into objects, one at a time, and may leave out their managed fields.
 * Bytes that are cut off, or damaged beyond that, give a `TransportError`, which never quotes them.
 */
export interface Codec {
  readList(bytes: Bytes, reader: ListReader): Promise<ListMetadata>;
  /** Rejects with an `ApiError` on an error frame. */
  readFrames(bytes: Bytes, onFrame: (frame: Frame) => void): Promise<void>;
}

export function asFrame(frame: unknown): Frame {
  if (isRecord(frame) && isRecord(frame.object)) {
    const { type, object } = frame;
    if (type === 'ERROR') throw new ApiError((object as Status).code ?? 500, object);
    if (FRAME_TYPES.includes(type) && isRecord(object.metadata)) return frame as unknown as Frame;
  }
  throw new TransportError('a watch frame is not a watch event');
}

export function refuseIfTooLarge(objectBytes: number): void {
  if (objectBytes > MAX_OBJECT_MIB * 2 ** 20)
    throw new TransportError(`the reply has an object of more than ${MAX_OBJECT_MIB} MiB`);
}

// The parser's message would quote the reply, which can hold a secret.
export function damaged(format: 'JSON' | 'protobuf' = 'JSON'): TransportError {
  return new TransportError(`the reply was cut off, or is not ${format}`);
}
