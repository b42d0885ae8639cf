import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { type EventEmitter, once } from 'node:events';
import { createServer } from 'node:net';
import { waitFor } from './wait-for.js';

/**
 * A loopback port that stays free for the caller's server. It lies below the range that the kernel
 * gives to outgoing connections, and its UDP twin is held, so that no other test process picks it.
 */
export async function freePort(): Promise<number> {
  return waitFor('a free port', async () => {
    const port = randomInt(12_000, 30_000);
    if (!(await listens(createSocket('udp4').bind(port, '127.0.0.1').unref()))) return undefined;
    const server = createServer().listen(port, '127.0.0.1');
    if (!(await listens(server))) return undefined;
    await once(server.close(), 'close');
    return port;
  });
}

function listens(socket: EventEmitter): Promise<boolean> {
  return once(socket, 'listening').then(
    () => true,
    () => false,
  );
}
