import { once } from 'node:events';
import { connect } from 'node:tls';
import { onTestFinished } from 'vitest';
import { Client } from '../src/client/client.js';
import { Connection } from '../src/client/connection.js';
import { loadKubeconfig } from '../src/client/kubeconfig.js';
import { Requester } from '../src/client/requester.js';
import { type Clock, systemClock, type Webhook } from '../src/index.js';
import { quietInstruments } from '../src/testing/connect.js';
import { freePort, waitFor } from '../src/testing/index.js';
import type { Installation } from '../src/webhooks/names.js';
import { serveWebhooks } from '../src/webhooks/serve-webhooks.js';

/** The webhooks of one replica by themselves, since an operator's certificates keep to the real time. */
export async function startReplica(parts: {
  kubeconfig: string;
  installation: Installation;
  webhooks: Webhook[];
  clock: Clock;
  port?: number;
  folder?: string;
  shutdown?: { clock: Clock; delayMs: number };
}) {
  let output = '';
  const { clock, delayMs } = parts.shutdown ?? { clock: systemClock, delayMs: 0 };
  const instruments = { ...quietInstruments((line) => (output += line)), clock };
  const stopping = new AbortController();
  const source = { flagName: 'kubeconfig', path: parts.kubeconfig };
  const connection = new Connection(await loadKubeconfig(source, instruments), instruments);
  onTestFinished(() => connection.close());
  const requester = new Requester(connection, { userAgent: 'replica' });
  const port = parts.port ?? (await freePort());
  const served = await serveWebhooks({
    ...parts,
    flags: {
      'webhook-port': port,
      'webhook-address': '127.0.0.1',
      'webhook-cert-dir': parts.folder ?? '',
      'webhook-shutdown-delay': delayMs,
    },
    shared: undefined,
    requester,
    clientFor: (signal) => new Client({ requester, signal }),
    stopping: stopping.signal,
  });
  onTestFinished(() => served.close());
  await waitFor('a certificate', () => !served.problem);
  return {
    port,
    output: () => output,
    stop() {
      stopping.abort();
      return served.close();
    },
    /** What it presents to a new connection, in PEM. */
    async certificate() {
      const socket = connect({ host: '127.0.0.1', port, rejectUnauthorized: false });
      await once(socket, 'secureConnect');
      const presented = socket.getPeerX509Certificate()!.toString();
      socket.destroy();
      return presented;
    },
  };
}
