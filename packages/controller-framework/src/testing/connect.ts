import { Client } from '../client/client.js';
import { Connection } from '../client/connection.js';
import { loadKubeconfig } from '../client/kubeconfig.js';
import { Requester } from '../client/requester.js';
import { systemClock } from '../support/clock.js';
import type { Instruments } from '../support/instruments.js';
import { Logger } from '../support/logger.js';
import { Metrics } from '../support/metrics.js';
import { sharedAbortController } from '../support/signals.js';

/** A client, and a way to close its connections. */
export interface Connected {
  readonly client: Client;
  readonly close: () => void;
}

export function quietInstruments(write: (line: string) => void = () => undefined): Instruments {
  const log = new Logger({
    program: 'test',
    format: 'text',
    verbosity: 0,
    clock: systemClock,
    write,
  });
  return { clock: systemClock, log, metrics: new Metrics() };
}

/** A client with no rate limit, as the user of a kubeconfig. */
export async function connect(kubeconfig: string): Promise<Connected> {
  const instruments = quietInstruments();
  const server = await loadKubeconfig({ flagName: 'kubeconfig', path: kubeconfig }, instruments);
  const connection = new Connection(server, instruments);
  const closed = sharedAbortController();
  return {
    client: new Client({
      requester: new Requester(connection, { userAgent: 'test' }),
      signal: closed.signal,
    }),
    close() {
      closed.abort();
      connection.close();
    },
  };
}
