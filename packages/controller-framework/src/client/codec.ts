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
  readonly object: { readonly metadata: { readonly resourceVersion: string } };
}

/** What is left of an object in a list or a frame, if no more than its metadata can be parsed. */
export class Unparsed {
  constructor(readonly metadata: object) {}
}

export type Bytes = AsyncIterable<Buffer>;

/**
 * Turns a reply's bytes into objects, one at a time, and may leave out their managed fields.
 * Bytes that are cut off, or damaged beyond that, give a `TransportError`, which never quotes them.
 */
export interface Codec {
  /** The `Accept` header for whole objects, or for this form of them. */
  accept(form?: 'PartialObjectMetadata' | 'PartialObjectMetadataList'): string;
  readObject(bytes: Bytes): Promise<unknown>;
  readList(bytes: Bytes, reader: ListReader): Promise<ListMetadata>;
  /** Rejects with an `ApiError` on an error frame. */
  readFrames(bytes: Bytes, onFrame: (frame: Frame) => void): Promise<void>;
}
