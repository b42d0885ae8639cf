import { Readable } from 'node:stream';
import fc from 'fast-check';
import protobuf from 'protobufjs/minimal.js';
import { expect, it } from 'vitest';
import { Unparsed } from '../codec.js';
import { ApiError, TransportError } from '../errors.js';
import { bytesOf } from '../reply.js';
import { protobufCodec, refusalIn } from './codec.js';
import { nodeMessage } from './node.js';

type Field = [number: number, value: string | number | Buffer];

function message(...fields: Field[]) {
  const writer = protobuf.Writer.create();
  for (const [number, value] of fields) {
    if (typeof value === 'number') writer.uint32(number << 3).int64(value);
    else writer.uint32((number << 3) | 2).bytes(Buffer.from(value));
  }
  return Buffer.from(writer.finish());
}

const wrapped = (kind: string, body: Buffer) =>
  Buffer.concat([Buffer.from('k8s\0'), message([1, message([2, kind])], [2, body], [3, ''])]);
const node = (name: string, spec = message([3, 'i-1']), ...metadata: Field[]) =>
  message([1, message([1, name], ...metadata)], [2, spec], [99, 'from a later release']);
const listOf = (...items: Buffer[]) =>
  wrapped(
    'NodeList',
    message([1, message([2, '7'], [3, 'more'])], ...items.map((each): Field => [2, each])),
  );
const gone = wrapped('Status', message([3, 'too old'], [4, 'Expired'], [6, 410]));

function frame(type: string, object: Buffer) {
  const event = message([1, type], [2, message([1, object])]);
  const length = Buffer.alloc(4);
  length.writeUInt32BE(event.length);
  return Buffer.concat([length, event]);
}

function inChunks(bytes: Buffer, size = bytes.length) {
  const chunks: Buffer[] = [];
  for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
  return bytesOf(Readable.from(chunks));
}

async function readList(bytes: Buffer, size?: number) {
  const seen: unknown[] = [];
  const note = (each: unknown) => seen.push(each);
  const reader = { onObject: note, onEarlyMetadata: note };
  return [await protobufCodec(nodeMessage).readList(inChunks(bytes, size), reader), ...seen];
}

async function readFrames(bytes: Buffer, size?: number) {
  const frames: unknown[] = [];
  await protobufCodec(nodeMessage).readFrames(inChunks(bytes, size), (each) => frames.push(each));
  return frames;
}

const LIST = { resourceVersion: '7', continue: 'more' };
const decoded = (name: string) => ({ metadata: { name }, spec: { providerID: 'i-1' } });
const LONG = 'é'.repeat(200);

it.each([1, 2, 7, 300, 9999])('reads a list and a watch in chunks of %i bytes', async (size) => {
  const objects = [node('a'), node(LONG)];
  expect(await readList(listOf(...objects), size)).toEqual([
    LIST,
    LIST,
    decoded('a'),
    decoded(LONG),
  ]);
  const watch = Buffer.concat(objects.map((each) => frame('ADDED', wrapped('Node', each))));
  expect(await readFrames(watch, size)).toEqual(
    ['a', LONG].map((name) => ({ type: 'ADDED', object: decoded(name) })),
  );
});

it('takes no list that lacks any of its objects, and no part of a frame', async () => {
  const [list, one] = [listOf(node('a'), node('b')), frame('ADDED', wrapped('Node', node('a')))];
  // The last two bytes are the envelope's empty encoding.
  for (let length = 0; length < list.length - 2; length++)
    await expect(readList(list.subarray(0, length))).rejects.toThrow(TransportError);
  for (let length = 1; length < one.length; length++)
    await expect(readFrames(one.subarray(0, length))).rejects.toThrow('cut off');
});

it.each([
  ['a Status', wrapped('Status', message([1, message()])), 'not a list'],
  ['a list without metadata', wrapped('NodeList', message([2, node('a')])), 'not a list'],
  ['a page of HTML', Buffer.from('<html>hunter2</html>'), 'is not protobuf'],
  ['an object whose metadata is damaged', listOf(message([1, 5])), 'is not protobuf'],
  [
    'an object that outlasts its list',
    wrapped('NodeList', Buffer.from([0x12, 1])),
    'is not protobuf',
  ],
])('refuses %s as a list', async (_name, bytes, cause) => {
  await expect(readList(bytes)).rejects.toThrow(cause);
});

it('refuses an endless frame before it has come', async () => {
  await expect(readFrames(Buffer.from([0xff, 0, 0, 0]))).rejects.toThrow('more than 256 MiB');
});

it.each([
  ['a field of another type', message([3, 0])],
  ['a message that outlasts its holder', Buffer.from([0x2a, 3])],
  ['a field that outlasts its message', Buffer.from([0x1a, 9, 0x61])],
  ['a list in two places', message([7, 'a'], [3, 'i'], [7, 'b'])],
])('keeps the metadata of an object with %s, and goes on', async (_name, spec) => {
  const [, , broken, next] = await readList(listOf(node('a', spec), node('b')));
  expect(broken).toStrictEqual(new Unparsed({ name: 'a' }));
  expect(next).toEqual(decoded('b'));
});

it('gives the same fields of an object as are left of its JSON', async () => {
  const taint = message([1, 'k'], [2, ''], [3, 'NoSchedule'], [4, message()]);
  const spec = message([1, ''], [2, 'unread'], [5, taint], [7, 'a'], [7, 'b']);
  const taints = [{ key: 'k', effect: 'NoSchedule' }];
  const expected = { metadata: { name: 'a' }, spec: { taints, podCIDRs: ['a', 'b'] } };
  const json = {
    metadata: { name: 'a' },
    spec: {
      externalID: 'unread',
      taints: [{ ...taints[0], timeAdded: null }],
      podCIDRs: ['a', 'b'],
    },
  };
  expect({ ...((await readList(listOf(node('a', spec))))[2] as object) }).toStrictEqual(expected);
  expect(nodeMessage.trim?.(json)).toStrictEqual(expected);
  expect(nodeMessage.trim?.({ spec: 'odd' })).toEqual({ spec: 'odd' });
});

it.each([
  ['no object', Buffer.alloc(0)],
  ['an object in another format', Buffer.concat([Buffer.from('cbor'), message([2, node('a')])])],
])('refuses a frame with %s', async (_name, object) => {
  await expect(readFrames(frame('ADDED', object))).rejects.toThrow('is not protobuf');
});

it('reads a refusal, in a frame or as the reply', async () => {
  const status = { code: 410, reason: 'Expired', message: 'too old' };
  await expect(readFrames(frame('ERROR', gone))).rejects.toMatchObject({ code: 410, status });
  expect(refusalIn(410, gone)).toEqual(new ApiError(410, status));
});

it('shares only frozen parts, so that editing one object changes no other', async () => {
  const labelled = (name: string) => node(name, undefined, [11, message([1, 'tier'], [2, 'web'])]);
  const labelsOf = async (name: string) =>
    ((await readList(listOf(labelled(name))))[2] as { metadata: { labels: object } }).metadata
      .labels;
  await readList(listOf(node('unlike', undefined, [11, message([1, 'other'])])));
  Object.assign(await labelsOf('a'), { tier: 'edited' });
  const [second, third] = [await labelsOf('b'), await labelsOf('c')];
  expect(second).toEqual({ tier: 'web' });
  expect([third === second, Object.isFrozen(third)]).toEqual([true, true]);
});

it('ends on any damaged byte, with objects or a transport error', async () => {
  const list = listOf(node('a'), node('b'));
  const property = fc.asyncProperty(fc.nat(list.length - 1), fc.nat(255), async (at, byte) => {
    const outcome = await readList(Buffer.from(list).fill(byte, at, at + 1)).catch(
      (e: unknown) => e,
    );
    return Array.isArray(outcome) || outcome instanceof TransportError;
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});
