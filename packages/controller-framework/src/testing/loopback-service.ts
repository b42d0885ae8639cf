import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import type { TestCluster } from './cluster.js';

/** Stands in for a Service: one address, whose connections go to its ports in turn. */
export interface LoopbackService {
  readonly url: string;
  readonly ports: Set<number>;
}

export async function startLoopbackService(
  cluster: Pick<TestCluster, 'onStop'>,
): Promise<LoopbackService> {
  const ports = new Set<number>();
  const sockets = new Set<Socket>();
  let turn = 0;
  const server = createServer({ noDelay: true }, (near) => {
    const port = [...ports][turn++ % ports.size];
    if (port === undefined) return void near.destroy();
    const far = connect({ host: '127.0.0.1', port, noDelay: true });
    for (const socket of [near, far]) {
      sockets.add(socket);
      socket.on('close', () => sockets.delete(socket));
      socket.on('error', () => (socket === near ? far : near).destroy());
    }
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cluster.onStop(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`, ports };
}
