import { existsSync, unwatchFile, watchFile } from 'node:fs';
import { STATUS_CODES } from 'node:http';
import type { MessagePort } from 'node:worker_threads';
import { Client } from '../client/client.js';
import type { Requester } from '../client/requester.js';
import { sharedAbortController } from '../support/signals.js';
import { isEqual } from '../values/compare.js';
import type { StringMap } from '../values/maps.js';
import type { Watchdog } from '../manager/watchdog.js';
import { accept } from './accept.js';
import { accessMetrics } from './access-metrics.js';
import { Gatekeeper, type Reviewers } from './access.js';
import { defaultPair } from './certificates.js';
import type { ServingValues } from './flags.js';
import type { ToListener, Visit } from './listener.js';
import { followPublishedTrust } from './published-trust.js';
import { type Reply, route, type Sources } from './routes.js';
import { readTlsState, tlsFiles } from './tls-state.js';

const FILE_CHECK_MS = 2000;
/** A static pod has the API server's address in its environment, and no token. */
const POD_TOKEN = '/var/run/secrets/kubernetes.io/serviceaccount/token';

export interface Surroundings extends Omit<Sources, 'hiddenMetrics'> {
  readonly flags: ServingValues;
  readonly watchdog: Watchdog;
  /** With the kubeconfig that this flag gives. */
  readonly requesterFor: (flagName: string, path: string) => Promise<Requester>;
  readonly onExit: (cleanUp: () => void) => void;
}

/** Serves health and metrics over HTTPS until the program exits, also while standing by. */
export async function serve(surroundings: Surroundings): Promise<void> {
  const { flags, clock, log, metrics, component, onExit } = surroundings;
  const { 'secure-port': port, 'bind-address': address } = flags;
  if (port === 0) return;

  const closed = sharedAbortController();
  onExit(() => closed.abort());
  const reviewers = await connectReviewers(surroundings, closed.signal);
  const gatekeeper = new Gatekeeper(flags, reviewers, clock, accessMetrics(metrics));
  const pair = await defaultPair(flags, component, clock.now());
  let published: StringMap = {};
  let tls = readTlsState(flags, pair, published);

  const answer = async (request: Visit, url: URL): Promise<Reply> => {
    const status = await gatekeeper.refusalFor(request, url.pathname, tls.trust);
    return status
      ? { status, body: STATUS_CODES[status] ?? '' }
      : route({ ...request, url }, { ...surroundings, hiddenMetrics: flags['disabled-metrics'] });
  };

  let listener: MessagePort | undefined = undefined;
  const reload = (): void => {
    try {
      tls = readTlsState(flags, pair, published);
      listener?.postMessage({ tls: tls.options } satisfies ToListener);
      log.verbose(2, 'Loaded the certificates');
    } catch (error) {
      log.error(error, 'Keeping the certificates that were loaded before');
    }
  };
  // Polling follows the swapped links of a mounted Secret, which change notifications miss.
  for (const file of tlsFiles(flags, pair)) {
    watchFile(file, { persistent: false, interval: FILE_CHECK_MS }, reload);
    onExit(() => unwatchFile(file, reload));
  }
  const lacksAuthorities = !flags['client-ca-file'] || !flags['requestheader-client-ca-file'];
  if (reviewers.authenticator && lacksAuthorities && !flags['authentication-skip-lookup']) {
    await followPublishedTrust({
      clock,
      log,
      metrics,
      client: reviewers.authenticator,
      signal: closed.signal,
      toleratesRefusal: flags['authentication-tolerate-lookup-failure'],
      onRead(data) {
        if (isEqual(data, published)) return;
        published = data;
        reload();
      },
    });
  }

  const data = {
    port,
    address,
    tls: tls.options,
    hasNamedCertificates: flags['tls-sni-cert-key'].length > 0,
    probes: ['/healthz', '/livez'].filter((path) => gatekeeper.isOpenToAll(path)),
  };
  const { channel, listening } = accept(surroundings, 'secure-port', data, {
    visit: answer,
    host: (host) => tls.optionsFor(host),
  });
  listener = channel;
  await listening;
  metrics.includeProcess();
  log.info('Serving HTTPS', { address, port });
}

async function connectReviewers(
  { flags, requesterFor }: Surroundings,
  signal: AbortSignal,
): Promise<Reviewers> {
  const clientFor = async (
    flagName: `${'authentication' | 'authorization'}-kubeconfig`,
  ): Promise<Client | undefined> => {
    const path = flags[flagName];
    if (!path && !(process.env.KUBERNETES_SERVICE_HOST && existsSync(POD_TOKEN))) return undefined;
    return new Client({ requester: await requesterFor(flagName, path), signal });
  };
  return {
    authenticator: await clientFor('authentication-kubeconfig'),
    authorizer: await clientFor('authorization-kubeconfig'),
  };
}
