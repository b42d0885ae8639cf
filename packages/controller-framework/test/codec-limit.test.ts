// Apart from the codec's tables, because a mutation run would count each of these bytes.
import { Readable } from 'node:stream';
import { expect, it } from 'vitest';
import { jsonCodec } from '../src/client/json-codec.js';
import { bytesOf } from '../src/client/reply.js';

it('an object may be larger than any that etcd holds, but not endless', async () => {
  const mebibyte = Buffer.alloc(2 ** 20, 'a');
  const read = (size: number) =>
    jsonCodec.readObject(
      bytesOf(
        Readable.from([
          Buffer.from('{"a":"'),
          ...Array<Buffer>(size).fill(mebibyte),
          Buffer.from('"}'),
        ]),
      ),
    );
  expect(((await read(10)) as { a: string }).a).toHaveLength(10 * 2 ** 20);
  await expect(read(257)).rejects.toThrow('more than 256 MiB');
});
