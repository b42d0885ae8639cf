import { isEqual } from '../values/compare.js';
import { isRecord } from '../values/json.js';
import { asFrame, type Bytes, type Codec, damaged, type ListMetadata, Unparsed } from './codec.js';
import { TransportError } from './errors.js';
import { JsonScanner, parseReply } from './json-scanner.js';

export const jsonCodec: Codec & { readObject(bytes: Bytes): Promise<unknown> } = {
  async readObject(bytes) {
    const objects: unknown[] = [];
    await readEach(bytes, 0, (object) => objects.push(object));
    if (objects.length !== 1) throw damaged();
    return objects[0];
  },

  async readList(bytes, { onObject, onEarlyMetadata }) {
    // The list as it would be without its objects.
    let envelope = '';
    let inItems = false;
    const scanner = new JsonScanner({ valueDepth: 2, objectDepth: 2 }, (text, before, parse) => {
      const value = parseReply(text, parse, salvageObject);
      if (inItems && before.trim() === ',') return onObject(value);
      envelope += before;
      inItems = before.trimEnd().endsWith('[');
      // A map in the list's own metadata is as deep as an object.
      if (!inItems) return void (envelope += '{}');
      const metadata = metadataIn(`${envelope}]}`);
      if (metadata) onEarlyMetadata(metadata);
      onObject(value);
    });
    await bytes((chunk) => scanner.push(chunk));
    const metadata = metadataIn(envelope + scanner.end());
    if (!metadata) throw new TransportError('the reply is not a list');
    return metadata;
  },

  readFrames: (bytes, onFrame) =>
    readEach(bytes, 1, (value) => onFrame(asFrame(value)), salvageFrame),
};

/** Reads maps that follow each other with only white space between. */
async function readEach(
  bytes: Bytes,
  objectDepth: number,
  onValue: (value: unknown) => void,
  salvage?: (text: string) => unknown,
): Promise<void> {
  const scanner = new JsonScanner({ valueDepth: 0, objectDepth }, (text, before, parse) => {
    if (before.trim()) throw damaged();
    onValue(parseReply(text, parse, salvage));
  });
  await bytes((chunk) => scanner.push(chunk));
  if (scanner.end().trim()) throw damaged();
}

function salvageObject(text: string): Unparsed | undefined {
  const member = memberOf(text, 'metadata');
  return member && new Unparsed(parseReply(member.text) as object);
}

/** The API server writes a frame's type before its object. */
function salvageFrame(text: string): unknown {
  const member = memberOf(text, 'object');
  const head = member && (parseReply(`${member.before}0}`) as object);
  return member && { ...head, object: salvageObject(member.text) };
}

/** Finds a map within a map that need not be valid. */
function memberOf(outer: string, key: string): { text: string; before: string } | undefined {
  let found: { text: string; before: string } | undefined;
  new JsonScanner({ valueDepth: 1, objectDepth: 1 }, (text, before) => {
    if (before.trimEnd().endsWith(`"${key}":`)) found = { text, before };
  }).push(Buffer.from(outer));
  return found;
}

function metadataIn(envelope: string): ListMetadata | undefined {
  const list = parseReply(envelope);
  // A reply that merely lacks objects, such as a Status, must not pass for an empty list.
  if (!isRecord(list)) return undefined;
  const defaults = String(list.kind).endsWith('List') ? { metadata: {}, items: null } : {};
  const { metadata, items } = { ...defaults, ...list };
  if (!isRecord(metadata) || (items !== null && !isEqual(items, []))) return undefined;
  return { resourceVersion: '', ...metadata };
}
