import { Election } from '../election/election.js';
import { readElectionSettings } from '../election/election-flags.js';
import { Leadership, type Seat } from '../election/leadership.js';
import { assignLeases, migrationFlags, readMigration } from '../election/leader-migration.js';
import type { Manager } from '../manager/manager.js';
import { Watchdog } from '../manager/watchdog.js';
import type { Self } from '../serving/component-pages.js';
import { Health } from '../serving/health.js';
import { servePlainly } from '../serving/plain-server.js';
import { serve } from '../serving/server.js';
import { sharedAbortController } from '../support/signals.js';
import { getOrCreate } from '../values/maps.js';
import type { ServedWebhooks } from '../webhooks/serve-webhooks.js';
import { operatorFlags, probeFlags } from './operator-flags.js';
import type { Session } from './session.js';

export interface Hooks {
  /** Is given a function that logs the reconciles which are running at that moment. */
  readonly onInquiry?: (answer: () => void) => void;
  /** Called from within code that has stalled the event loop for good, once the Lease is given up. */
  readonly onEndlessStall?: () => void;
  /** Called once the controllers are set up and the port is open. */
  readonly onStarted?: () => void;
  /** Is told of each request of an operator that is refused for lack of a right. */
  readonly onMissingRight?: (message: string) => void;
}

/** The controllers as they were set up for one release, or one set of namespaces. */
interface Lineup {
  readonly manager: Manager;
  readonly seats: readonly Seat[];
  readonly health: Health;
  readonly self: Self | undefined;
  /** Aborts when a change of those calls for another. */
  readonly outdated: AbortSignal;
  readonly close: () => void;
}

/** Serves and leads until the program is stopped. The port and the Lease outlast a change of release. */
export async function runManager<Shared>(
  session: Session<Shared>,
  { onInquiry, onEndlessStall, onStarted }: Hooks,
): Promise<void> {
  const { program, settings, flags, instruments, signal } = session.parts;
  const [{ log }, { component, shadow }, { version }] = [instruments, session, program];
  // An operator learns the namespace of its Lease from its connection.
  if (program.operator) await session.connection();
  const electionSettings = shadow ? undefined : readElectionSettings(settings, flags.election);
  const requester = await session.requester('leader-election');
  const migration = readMigration(settings.of(migrationFlags), component);
  if (migration && !electionSettings && !shadow)
    log.warn('Leader migration has no effect without --leader-elect');

  let current: Lineup | undefined;
  let webhooks: ServedWebhooks | undefined;
  const watchdog = new Watchdog(log, () => {
    current?.manager.logStall();
    onEndlessStall?.();
  });
  const leadership = new Leadership(
    requester,
    component,
    program.operator ? settings.of(operatorFlags)['drain-timeout'] : undefined,
  );
  const elections = new Map<string, Election>();
  const onRestore = (): void => current?.manager.cache.distrust();
  const seatsOf = ({ controllers: all }: Manager): Seat[] =>
    electionSettings
      ? assignLeases(all, electionSettings, migration, log).map(({ lease, controllers }) => ({
          election: getOrCreate(
            elections,
            lease.lease.name,
            () => new Election(requester, lease, watchdog, onRestore),
          ),
          controllers,
        }))
      : [{ election: undefined, controllers: all }];

  try {
    signal.throwIfAborted();
    const startedAt = instruments.clock.now();
    webhooks = await program.operator?.serveWebhooks(session);
    const release = await session.release();
    await release?.askBriefly();
    const setUp = async (): Promise<Lineup> => {
      current?.close();
      const closed = sharedAbortController();
      const newRelease = release?.outdated;
      const manager = await session.manager(closed.signal);
      const outdated = AbortSignal.any([signal, newRelease ?? [], manager.outdated ?? []].flat());
      const seats = seatsOf(manager);
      shadow?.begin(manager.controllers.map(({ name }) => name));
      const health = new Health(
        manager.controllers,
        seats.flatMap(({ election }) => election ?? []),
        release,
        webhooks,
      );
      const metrics = instruments.metrics.until(closed.signal);
      closed.signal.addEventListener('abort', health.report({ ...instruments, metrics }));
      const self = release && { component, version, startedAt, release: release.name };
      return (current = { manager, seats, health, self, outdated, close: () => closed.abort() });
    };
    let lineup = await setUp();
    onInquiry?.(() => lineup.manager.logRunning());
    const sources = {
      ...instruments,
      current: () => lineup,
      settings,
      component,
      shadow,
      watchdog,
    };
    const { 'health-port': port, 'health-address': address } = settings.of(probeFlags);
    await (program.operator
      ? servePlainly(sources, { port, address })
      : serve({
          ...sources,
          flags: settings.of(flags.serving),
          requesterFor: (flagName, path) => session.requesterWith({ flagName, path }),
          onExit: (cleanUp) => session.onExit(cleanUp),
        }));
    log.info('Starting', { version });
    onStarted?.();
    if (shadow) log.info('Running as a shadow, which takes no Lease and writes nothing');
    await release?.follow();
    for (;;) {
      if (!lineup.outdated.aborted) await leadership.lead(lineup, lineup.outdated);
      signal.throwIfAborted();
      log.info(
        `Setting the controllers up for ${release ? 'another release' : 'other namespaces'}`,
      );
      lineup = await setUp();
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    await leadership.resign();
    await webhooks?.close();
    current?.close();
    await watchdog.stop();
  }
  shadow?.summarize();
  log.info('Stopped');
}
