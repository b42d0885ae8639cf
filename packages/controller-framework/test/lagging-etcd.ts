import { once } from 'node:events';
import { connect, createServer, type ServerHttp2Stream } from 'node:http2';
import type { AddressInfo } from 'node:net';
import type { TestCluster } from '../src/testing/index.js';

/** A way to etcd on which reads and writes are prompt, and the events of watches can be held back. */
export async function startLaggingEtcd(cluster: TestCluster) {
  const etcd = connect(cluster.etcdUrl).on('error', () => undefined);
  let held: (() => void)[] | undefined;
  const server = createServer().on('stream', (near: ServerHttp2Stream, headers) => {
    const far = etcd.request(headers);
    const isWatch = headers[':path']?.endsWith('/Watch');
    const pass = (step: () => unknown) => (isWatch && held ? held.push(step) : step());
    let trailers = {};
    near.on('error', () => undefined).on('close', () => far.close());
    near.on('wantTrailers', () => near.sendTrailers(trailers)).pipe(far);
    far
      .on('error', () => near.close())
      .on('response', (reply) => {
        const endStream = 'grpc-status' in reply;
        if (!near.closed) near.respond(reply, { endStream, waitForTrailers: !endStream });
      })
      .on('data', (chunk) => pass(() => near.write(chunk)))
      .on('trailers', (received: object) => (trailers = received))
      .on('end', () => pass(() => near.end()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cluster.onStop(() => {
    server.close();
    etcd.destroy();
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Gives the function that ends the lag. */
    lag() {
      const steps = (held = [] as (() => void)[]);
      return () => {
        held = undefined;
        for (const step of steps) step();
      };
    },
  };
}
