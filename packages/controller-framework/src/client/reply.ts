import type { Readable } from 'node:stream';
import { messageOf } from '../support/errors.js';
import type { Bytes } from './codec.js';
import { ApiError, TransportError } from './errors.js';
import { PROTOBUF, refusalIn } from './protobuf/codec.js';
import type { HttpResponse } from './transport.js';

export interface Reply {
  readonly isProtobuf?: boolean;
  readonly bytes: Bytes;
}

type OnEnd = (size: number) => void;

export function replyOf({ headers, body }: HttpResponse, onEnd?: OnEnd): Reply {
  return { isProtobuf: headers['content-type']?.startsWith(PROTOBUF), bytes: bytesOf(body, onEnd) };
}

/** It listens, because iterating over a stream costs several promises and ticks for each chunk. */
export function bytesOf(body: Readable, onEnd?: OnEnd): Bytes {
  return (onChunk) =>
    new Promise((resolve, reject: (error: Error) => void) => {
      let size = 0;
      const take = (chunk: Buffer): void => {
        size += chunk.length;
        try {
          onChunk(chunk);
        } catch (error) {
          reject(error as Error);
          body.off('data', take).destroy();
        }
      };
      const cutOff = (): void => {
        const cause = body.errored ?? new Error('the stream closed before its end');
        reject(new TransportError(`the reply was cut off: ${messageOf(cause)}`, { cause }));
      };
      if (body.destroyed) return cutOff();
      // An HTTP/2 stream that is reset also ends, but only once it has been destroyed.
      body.prependListener('end', () => {
        if (body.destroyed) return;
        body.off('close', cutOff);
        onEnd?.(size);
        resolve();
      });
      body.on('error', cutOff).on('close', cutOff).on('data', take);
    });
}

export async function readAll(bytes: Bytes): Promise<Buffer> {
  const chunks: Buffer[] = [];
  await bytes((chunk) => chunks.push(chunk));
  return Buffer.concat(chunks);
}

export async function refusalOf(status: number, { isProtobuf, bytes }: Reply): Promise<ApiError> {
  const body = await readAll(bytes);
  return isProtobuf ? refusalIn(status, body) : ApiError.fromResponse(status, body.toString());
}
