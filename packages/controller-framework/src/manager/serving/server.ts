import { once } from 'node:events';
import { type IncomingMessage, STATUS_CODES } from 'node:http';
import { createServer } from 'node:https';
import { createSecureContext } from 'node:tls';
import { Client } from '../../client/client.js';
import { Requester } from '../../client/requester.js';
import type { ValuesOf } from '../../flags/flag.js';
import { messageOf, UsageError } from '../../support/errors.js';
import { readTextFile } from '../../support/text-file.js';
import type { Manager } from '../manager.js';
import type { Session } from '../session.js';
import { refusalFor } from './access.js';
import type { ServingFlags } from './flags.js';
import { type Reply, route } from './routes.js';

/** Serves health and metrics over HTTPS until the session closes, also while standing by. */
export async function serve<Shared>(session: Session<Shared>, manager: Manager): Promise<void> {
  const { settings, instruments, signal } = session.parts;
  const flags = settings.of(session.parts.flags.serving);
  const { 'secure-port': port, 'bind-address': address } = flags;
  if (port === 0) return;

  const clientFor = async (
    flagName: `${'authentication' | 'authorization'}-kubeconfig`,
  ): Promise<Client | undefined> => {
    const path = flags[flagName];
    if (!path && !process.env.KUBERNETES_SERVICE_HOST) return undefined;
    const connection = await session.connectWith({ flagName, path });
    return new Client({
      requester: new Requester(connection, { userAgent: session.userAgent, rate: session.rate }),
      signal,
    });
  };
  const policy = {
    openPaths: flags['authorization-always-allow-paths'],
    authenticator: await clientFor('authentication-kubeconfig'),
    authorizer: await clientFor('authorization-kubeconfig'),
  };
  const answer = async (request: IncomingMessage): Promise<Reply> => {
    const url = new URL(request.url ?? '/', 'https://localhost');
    const status = await refusalFor(request, url.pathname, policy);
    return status
      ? { status, body: STATUS_CODES[status] ?? '' }
      : route(url, manager, instruments.metrics);
  };

  const server = createServer(
    await certificateFor(flags, instruments.clock.now()),
    (request, response) => {
      void answer(request)
        .catch((error: unknown): Reply => {
          instruments.log.error(error, 'Cannot answer a request');
          return { status: 500, body: 'Internal Server Error' };
        })
        .then(({ status, body, contentType = 'text/plain; charset=utf-8' }) =>
          response.writeHead(status, { 'content-type': contentType }).end(body),
        );
    },
  );
  await once(server.listen(port, address), 'listening').catch((error: unknown) => {
    throw new UsageError(`--secure-port: ${messageOf(error)}`, { cause: error });
  });
  session.onExit(() => server.close().closeAllConnections());
  instruments.metrics.includeProcess();
  instruments.log.info('Serving HTTPS', { address, port });
}

async function certificateFor(
  flags: ValuesOf<ServingFlags>,
  now: number,
): Promise<{ cert: string; key: string }> {
  const { 'tls-cert-file': certFile, 'tls-private-key-file': keyFile } = flags;
  if (!certFile && !keyFile) return (await import('./self-signed.js')).selfSignedCertificate(now);
  if (!certFile || !keyFile)
    throw new UsageError('--tls-cert-file and --tls-private-key-file need each other');
  const pair = {
    cert: readTextFile('tls-cert-file', certFile),
    key: readTextFile('tls-private-key-file', keyFile),
  };
  try {
    createSecureContext(pair);
  } catch (error) {
    throw new UsageError(
      `--tls-cert-file: ${certFile} and ${keyFile} are not a PEM certificate and its key: ${messageOf(error)}`,
      { cause: error },
    );
  }
  return pair;
}
