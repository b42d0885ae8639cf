import protobuf from 'protobufjs/minimal.js';
import {
  asFrame,
  type Bytes,
  type Codec,
  damaged,
  type ListMetadata,
  type ListReader,
  Unparsed,
} from '../codec.js';
import { ApiError, TransportError } from '../errors.js';
import { onlyMetadata, someText, status } from './common.js';
import { type Message, wholeOf } from './message.js';
import { parseEach, type Parser } from './pieces.js';
import { DELIMITED, type Shape, text } from './shapes.js';

export const PROTOBUF = 'application/vnd.kubernetes.protobuf';

const MAGIC = Buffer.from('k8s\0');
const [TYPE, BODY] = [1, 2];
const [LIST_METADATA, ITEM] = [1, 2];
const LONGEST_VARINT = 10;

const bytes: Shape<Buffer> = { wireType: DELIMITED, read: (reader) => reader.bytes() as Buffer };
const envelope = wholeOf<{ body?: Buffer }>({ body: [BODY, bytes] });
const typeOfBody = wholeOf<{ kind?: string }>({ kind: [2, text] });
const event = wholeOf<{ type?: string; object?: Buffer }>({
  type: [1, text],
  object: [2, 1, bytes],
});
const listMetadata = wholeOf<Partial<ListMetadata>>({
  resourceVersion: [2, text],
  continue: [3, someText],
});

/** An object that has only the fields of its message. */
// eslint-disable-next-line @typescript-eslint/no-extraneous-class -- its instances are told apart
export class Decoded {}

/** Decodes each object as far as the message goes. */
export function protobufCodec(message: Message<unknown>): Codec {
  const decodeObject = (encoded: Buffer): unknown => {
    try {
      return decode(message, encoded, new Decoded());
    } catch {
      const { metadata } = decode(onlyMetadata, encoded);
      return new Unparsed(metadata);
    }
  };
  return {
    async readList(reply: Bytes, reader: ListReader) {
      let list: ListMetadata | undefined;
      const isList = { now: false };
      await parseEach(
        reply,
        oneReply(function* (number, length) {
          if (number === BODY && isList.now) list = yield* readItems(length, reader, decodeObject);
          else if (number !== TYPE) yield length;
          // A reply that merely lacks objects, such as a Status, must not pass for an empty list.
          else isList.now = decode(typeOfBody, yield length).kind?.endsWith('List') ?? false;
        }),
        () => undefined,
      );
      if (!list) throw new TransportError('the reply is not a list');
      return list;
    },

    readFrames: (reply, onFrame) =>
      parseEach(reply, readFrame, (frame) => {
        const { type, object } = decode(event, frame);
        const body = bodyOf(object);
        onFrame(
          asFrame({ type, object: type === 'ERROR' ? decode(status, body) : decodeObject(body) }),
        );
      }),
  };
}

/** A server that was asked for protobuf also refuses in it. */
export function refusalIn(code: number, reply: Buffer): ApiError {
  return new ApiError(code, decode(status, bodyOf(reply)));
}

function decode<T>(message: Message<T>, encoded: Buffer, into: object = {}): T {
  try {
    return message.readFields(new protobuf.BufferReader(encoded), into);
  } catch {
    throw damaged('protobuf');
  }
}

function bodyOf(wrapped: Buffer | undefined): Buffer {
  const isWrapped = wrapped?.subarray(0, MAGIC.length).equals(MAGIC);
  const body = wrapped && isWrapped && decode(envelope, wrapped.subarray(MAGIC.length)).body;
  if (!body) throw damaged('protobuf');
  return body;
}

function* readFrame(): Parser<Buffer> {
  return yield (yield 4).readUInt32BE();
}

/** Gives a parser for the magic bytes, and then one for each field of the envelope. */
function oneReply(onField: (number: number, length: number) => Parser<void>): () => Parser<void> {
  let hasBegun = false;
  return function* () {
    if (hasBegun) {
      const { number, length } = yield* readHead();
      return yield* onField(number, length);
    }
    if (!(yield MAGIC.length).equals(MAGIC)) throw damaged('protobuf');
    hasBegun = true;
  };
}

/** A list can be larger than any buffer, so only one object of it is held at a time. */
function* readItems(
  listLength: number,
  { onObject, onEarlyMetadata }: ListReader,
  decodeObject: (encoded: Buffer) => unknown,
): Parser<ListMetadata | undefined> {
  let metadata: ListMetadata | undefined;
  for (let left = listLength; left > 0;) {
    const { number, length, headLength } = yield* readHead();
    if ((left -= headLength + length) < 0) throw damaged('protobuf');
    const encoded = yield length;
    if (number === ITEM) onObject(decodeObject(encoded));
    if (number === LIST_METADATA)
      onEarlyMetadata((metadata = { resourceVersion: '', ...decode(listMetadata, encoded) }));
  }
  return metadata;
}

/** What comes before a field's bytes. Envelopes and lists have only few fields, and no numbers. */
function* readHead(): Parser<{ number: number; length: number; headLength: number }> {
  const tag = (yield 1).readUInt8();
  if ((tag & 0x87) !== DELIMITED) throw damaged('protobuf');
  for (let [length, digits] = [0, 0]; digits < LONGEST_VARINT;) {
    const byte = (yield 1).readUInt8();
    length += (byte & 0x7f) * 128 ** digits++;
    if (byte < 0x80) return { number: tag >>> 3, length, headLength: 1 + digits };
  }
  throw damaged('protobuf');
}
