import { Readable } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { stringifyJson } from '../values/stringify.js';
import { type Frame, type ListMetadata, Unparsed } from './codec.js';
import { ApiError, TransportError } from './errors.js';
import { jsonCodec } from './json-codec.js';
import { bytesOf } from './reply.js';

// Shrinking a failure takes seconds, and a mutation run has hundreds.
const RUNS = { seed: 1, numRuns: 200, endOnFailure: true };

function inChunks(text: string, size = Infinity) {
  const bytes = Buffer.from(text);
  const chunks = [];
  for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
  return bytesOf(Readable.from(chunks));
}

async function readList(text: string, size?: number) {
  const seen: unknown[] = [];
  const metadata = await jsonCodec.readList(inChunks(text, size), {
    onObject: (object) => seen.push(object),
    onEarlyMetadata: (early) => seen.push({ early }),
  });
  return { seen, metadata };
}

async function readFrames(text: string, size?: number) {
  const frames: Frame[] = [];
  await jsonCodec.readFrames(inChunks(text, size), (frame) => frames.push(frame));
  return frames;
}

const tricky = fc
  .array(
    fc.constantFrom(...'" \\ [ ] { } , é 😀 \n 1'.split(' '), ',"managedFields":[', '"metadata":'),
  )
  .map((parts) => parts.join(''));
const object = fc
  .tuple(tricky, fc.constantFrom<unknown>(1, 2n ** 53n + 1n, -(2n ** 63n), 0.1234567890123456))
  .map(([text, number]) => ({ metadata: { annotations: { [text]: text } }, spec: [[number], {}] }));
const [objects, chunkSize] = [fc.array(object, { maxLength: 4 }), fc.integer({ min: 1, max: 90 })];

describe('a list', () => {
  const metadata: ListMetadata = { resourceVersion: '7', continue: 'next' };

  it('gives the same objects however it is cut into chunks or indented', () =>
    fc.assert(
      fc.asyncProperty(objects, chunkSize, fc.nat(2), async (items, size, indent) => {
        const text = stringifyJson({ items, kind: 'List', metadata }, indent);
        expect(await readList(text, size)).toEqual({ seen: items, metadata });
      }),
      RUNS,
    ));

  it.each([
    ['metadata that comes first', { metadata, items: [{}, {}] }, [{ early: metadata }, {}, {}]],
    ['no objects', { metadata, items: [] }, []],
    ['null for its objects', { metadata, items: null }, []],
    [
      'a map in its metadata',
      { metadata: { ...metadata, shard: { a: 1 } }, items: [{ b: 2 }] },
      [{ early: { ...metadata, shard: {} } }, { b: 2 }],
    ],
    ['a map after its objects', { items: [{}], metadata: { ...metadata, shard: { a: 1 } } }, [{}]],
  ])('may have %s', async (_, list, seen) => {
    expect(await readList(JSON.stringify(list))).toMatchObject({ seen, metadata });
  });

  it.each(['{"metadata":{},"items":[]}', '{"kind":"ThingList"}'])(
    'may be as bare as %s, from an aggregated API',
    async (text) => {
      expect(await readList(text)).toEqual({ seen: [], metadata: { resourceVersion: '' } });
    },
  );

  it.each([
    '',
    'null',
    '<html>',
    '{"kind":"Status","metadata":{}}',
    '{"items":[]}',
    '{"metadata":{},"items":[null,{"a":1}]}',
    '{"metadata":{},"items":[{"a":1}{"a":2}]}',
    '{"metadata":{},"items":[{"secret":1}',
    '{"metadata":{},"items":[{"secret":}]}',
  ])('is not %j', async (text) => {
    const error: unknown = await readList(text).catch((thrown: unknown) => thrown);
    expect(error).toBeInstanceOf(TransportError);
    expect((error as Error).message).not.toContain('secret');
  });
});

describe('managed fields', () => {
  const managedFields = [{ fieldsV1: { 'k:{"a":"]"}': {} }, list: [[]] }];
  const [whole, cut] = [managedFields, []].map((kept) => ({
    metadata: { name: 'a', managedFields: kept, finalizers: ['b'] },
    spec: { managedFields, template: { metadata: { managedFields } } },
    'x"metadata': { managedFields },
  }));

  it("are skipped in an object's own metadata, and nowhere else", async () => {
    const frame = (each: unknown) => ({ type: 'ADDED', object: each });
    expect(await jsonCodec.readObject(inChunks(JSON.stringify(whole)))).toEqual(cut);
    expect(await readFrames(JSON.stringify(frame(whole)))).toEqual([frame(cut)]);
    const { seen } = await readList(JSON.stringify({ items: [whole, whole], metadata: {} }));
    expect(seen).toEqual([cut, cut]);
  });

  it('are whole or empty wherever a chunk ends', async () => {
    const text = JSON.stringify(whole);
    for (let size = 1; size < text.length; size++)
      expect([whole, cut]).toContainEqual(await jsonCodec.readObject(inChunks(text, size)));
  });
});

describe('an object that cannot be parsed', () => {
  const broken = '{"data":{"a":NaN}, "metadata": {"name":"b"},"spec":{"metadata":{"name":"c"}}}';
  const left = new Unparsed({ name: 'b' });

  it('leaves its metadata, and the rest of a list', async () => {
    const { seen } = await readList(`{"items":[{"a":1},${broken},{"a":2}],"metadata":{}}`);
    expect(seen).toStrictEqual([{ a: 1 }, left, { a: 2 }]);
  });

  it('leaves its metadata and its type in a frame', async () => {
    const frames = await readFrames(`{"type":"MODIFIED","object":${broken}}`);
    expect(frames).toStrictEqual([{ type: 'MODIFIED', object: left }]);
  });

  it.each(['{"metadata":{"name":b}}', '{"spec":{"a":b}}', 'b'])(
    'fails a watch if it is %s',
    async (text) => {
      await expect(readFrames(`{"type":"ADDED","object":${text}}`)).rejects.toThrow(TransportError);
    },
  );

  it('fails a request for it alone', async () => {
    await expect(jsonCodec.readObject(inChunks(broken))).rejects.toThrow(TransportError);
  });
});

describe('one object', () => {
  it.each(['', '{}{}', '[]', '{} x', 'x {}', '{"a":"', '{}"'])('is not %j', async (text) => {
    await expect(jsonCodec.readObject(inChunks(text))).rejects.toThrow(TransportError);
  });
});

describe('a watch', () => {
  it('gives the same frames however it is cut into chunks, and refuses a damaged one', () =>
    fc.assert(
      fc.asyncProperty(objects, chunkSize, fc.nat(200), tricky, async (all, size, at, damage) => {
        const types = ['ADDED', 'MODIFIED', 'DELETED', 'BOOKMARK'];
        const frames = all.map((each, position) => ({ type: types[position], object: each }));
        const text = frames.map((frame) => `${stringifyJson(frame)}\n`).join('');
        expect(await readFrames(text, size)).toEqual(frames);
        const damaged = text.slice(0, at) + damage + text.slice(at + 1);
        const outcome = await readFrames(damaged, size).catch((error: unknown) => error);
        expect(Array.isArray(outcome) || outcome instanceof TransportError).toBe(true);
      }),
      RUNS,
    ));

  it.each([
    [{ type: 'ERROR', object: { code: 410 } }, new ApiError(410, { code: 410 })],
    [{ type: 'ERROR', object: {} }, new ApiError(500, {})],
    [{ type: 'OTHER', object: { metadata: {} } }, TransportError],
    [{ type: 'ADDED', object: {} }, TransportError],
    [{ type: 'ADDED' }, TransportError],
  ])('ends at %j', async (frame, error) => {
    await expect(readFrames(JSON.stringify(frame))).rejects.toThrow(error);
  });
});
