import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { text } from 'node:stream/consumers';
import { expect, it, onTestFinished } from 'vitest';
import { systemClock, validationWebhook } from '../src/index.js';
import { ConfigMap } from '../src/kinds/index.js';
import { borrowCluster, FakeClock } from '../src/testing/index.js';
import { startReplica } from './webhook-replica.js';

const HOUR_MS = 3_600_000;

it('answers for the shutdown delay, and ends each connection so that callers move on', async () => {
  const cluster = await borrowCluster();
  onTestFinished(() => cluster.stop());
  const clock = new FakeClock();
  const replica = await startReplica({
    kubeconfig: cluster.kubeconfig,
    installation: { name: 'leaver', namespace: await cluster.createNamespace() },
    webhooks: [validationWebhook(ConfigMap, () => undefined)],
    clock: systemClock,
    shutdown: { clock, delayMs: HOUR_MS },
  });
  onTestFinished(() => clock.advance(HOUR_MS));
  const agent = new Agent({ keepAlive: true, rejectUnauthorized: false });
  const review = async () => {
    const [host, path] = ['127.0.0.1', '/validate-configmaps.core'];
    const sending = request({ host, port: replica.port, path, method: 'POST', agent });
    const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'c' } };
    sending.end(JSON.stringify({ request: { uid: 'u', operation: 'CREATE', object } }));
    const [reply] = (await once(sending, 'response')) as [IncomingMessage];
    expect(await text(reply)).toContain('"allowed":true');
    return { isReused: sending.reusedSocket, connection: reply.headers.connection };
  };
  expect(await review()).toEqual({ isReused: false, connection: 'keep-alive' });

  const stopped = replica.stop();
  clock.advance(HOUR_MS / 2);
  expect(await review()).toEqual({ isReused: true, connection: 'close' });
  expect(await review()).toEqual({ isReused: false, connection: 'close' });
  clock.advance(HOUR_MS / 2);
  await stopped;
  await expect(review()).rejects.toThrow('ECONNREFUSED');
});
