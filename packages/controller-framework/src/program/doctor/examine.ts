import type { Connection } from '../../client/connection.js';
import { discover } from '../../client/discovery.js';
import { readElectionSettings } from '../../election/election-flags.js';
import { assignLeases, migrationFlags, readMigration } from '../../election/leader-migration.js';
import type { Manager } from '../../manager/manager.js';
import { sharedAbortController } from '../../support/signals.js';
import { connectionFlags } from '../program-flags.js';
import { Session } from '../session.js';
import { Access } from './access.js';
import { checkApis } from './apis.js';
import { failureOf, runChecks } from './checks.js';
import { checkDelegation, type Delegation } from './delegation.js';
import type { Examination } from './examination.js';
import type { Finding } from './findings.js';
import type { Running } from './needs.js';
import { checkRelease } from './release.js';
import { checkRights } from './rights.js';
import { checkClientCertificate, objectionOf } from './server.js';
import { checkServingFiles } from './serving.js';
import { onTrial, type Participant } from './trial-setup.js';

/** Sets the controllers up as the manager would, starts none, and checks what they would meet. */
export async function examine<Shared>(command: Session<Shared>): Promise<Examination> {
  const { program, flags, settings, controllerClock: clock, signal } = command.parts;
  const participants: Participant[] = [];
  const controllers = program.controllers.map((controller) =>
    onTrial(controller, (participant) => participants.push(participant)),
  );
  const session = new Session({ ...command.parts, program: { ...program, controllers } });
  command.onExit(() => session.close());

  const serving = settings.of(flags.serving);
  const local = await runChecks(
    {
      kubeconfig: async () => checkClientCertificate(await session.connection(), clock.now()),
      serving: () => (serving['secure-port'] === 0 ? [] : checkServingFiles(serving, clock.now())),
    },
    signal,
  );
  const connection = await session.connection().catch(() => undefined);
  if (!connection) return { findings: local };

  const { findings, cluster } = await examineCluster(session, connection, participants).catch(
    (error: unknown): Examination => {
      signal.throwIfAborted();
      return { findings: [failureOf('API server', error)] };
    },
  );
  const ofFlags = participants.flatMap(({ error }) => (error ? failureOf('flags', error) : []));
  return { findings: [...findings, ...ofFlags, ...local], cluster };
}

async function examineCluster<Shared>(
  session: Session<Shared>,
  connection: Connection,
  participants: readonly Participant[],
): Promise<Examination> {
  const { flags, settings, signal } = session.parts;
  const userAgent = `${session.userAgent}/doctor`;
  const release = await session.release();
  await release?.ask();
  const closed = sharedAbortController();
  session.onExit(() => closed.abort());
  const manager = await session.manager(closed.signal);
  const access = new Access(connection, userAgent, signal);
  const discovery = await discover(access.client);

  const serving = settings.of(flags.serving);
  const delegation = (name: Delegation) => (): Finding[] | Promise<Finding[]> =>
    serving['secure-port'] === 0
      ? []
      : checkDelegation(name, serving, async (flagName, path) => {
          const requester = await session.requesterWith({ flagName, path });
          return new Access(requester.connection, userAgent, signal);
        });
  const findings = await runChecks(
    {
      release: () => (release ? checkRelease(release.known, manager.keptOff) : []),
      APIs: () => checkApis(discovery, participants),
      rights: () => checkRights(access, howItRuns(session, manager, participants)),
      authentication: delegation('authentication'),
      authorization: delegation('authorization'),
    },
    signal,
  );
  const { caBundle, url } = connection.server;
  const overTls = url.protocol === 'https:' && {
    objectionOf: (pem: string) => objectionOf(pem, connection, userAgent, signal),
  };
  return { findings, cluster: { reader: access.client, caBundle, ...overTls } };
}

function howItRuns<Shared>(
  { parts: { settings, flags, instruments }, component }: Session<Shared>,
  manager: Manager,
  participants: readonly Participant[],
): Running {
  const election = readElectionSettings(settings, flags.election);
  const migration = readMigration(settings.of(migrationFlags), component);
  const seats = election && assignLeases(manager.controllers, election, migration, instruments.log);
  return {
    participants,
    useServiceAccounts: settings.of(connectionFlags)['use-service-account-credentials'],
    leases: seats?.map(({ lease }) => lease.lease) ?? [],
  };
}
