import { ControllerCache } from '../cache/controller-cache.js';
import { SharedCache } from '../cache/shared-cache.js';
import type { Watch } from '../cache/watch.js';
import { Requester } from '../client/requester.js';
import type { Settings } from '../flags/settings.js';
import { resourceName } from '../kinds/kind.js';
import { frameName } from '../runtime/host.js';
import type { Failure } from '../runtime/runner.js';
import type { WaitingKey } from '../runtime/waiting-keys.js';
import type { Clock } from '../support/clock.js';
import type { Metrics } from '../support/metrics.js';
import { getOrCreate, lookup, type StringMap } from '../values/maps.js';
import { attachLoops } from './attach-loops.js';
import type { Controller } from './controller.js';
import type { FeatureGates } from './gates.js';
import { type Commons, RunningController, type Term } from './running-controller.js';
import { reasonToSkip } from './selection.js';

const STACK_FRAMES = 100;

interface ManagerSettings extends Commons {
  readonly settings: Settings;
  readonly gates: FeatureGates;
  /** Why each of these controllers must not run on this cluster. */
  readonly keptOff?: StringMap;
  /** A controller whose kind is not served waits for it, and that is no failure. */
  readonly waitsForKinds?: boolean;
  /** The only ones that are watched, unless a store names its own. All, if absent. */
  readonly namespaces?: readonly string[];
  /** Aborts when those have changed, so that another manager must take over. */
  readonly outdated?: AbortSignal;
  readonly metrics: Metrics;
  /** The value of `--controllers`. */
  readonly selected: readonly string[];
  /** The controllers' time. Requests and the Lease keep to the connection's. */
  readonly clock: Clock;
}

/** An operator has no such gate, and streams. */
const STREAMS = 'WatchListClient';

/** The controllers that one program has set up, and the cache that they share. */
export class Manager {
  readonly controllers: RunningController[] = [];
  /** The controllers that the flags select and that may not run here, each with the reason. */
  readonly keptOff = new Map<string, string>();
  readonly cache: SharedCache;
  readonly gates: FeatureGates;
  readonly outdated: AbortSignal | undefined;
  readonly #settings: ManagerSettings;
  readonly #singletons = new Map<unknown, unknown>();

  constructor(settings: ManagerSettings) {
    this.#settings = settings;
    this.gates = settings.gates;
    this.outdated = settings.outdated;
    // Each watch makes one request at a time, and a rate limit would only delay the first reconcile.
    this.cache = new SharedCache(
      new Requester(settings.connection, { userAgent: `${settings.userAgent}/shared-informers` }),
      { ...settings, mayStream: !(STREAMS in this.gates.table) || this.gates.enabled(STREAMS) },
    );
  }

  /** Sets the controller up, or logs why it does not run. `always` overrides `--controllers`. */
  async add<Shared>(controller: Controller<Shared>, shared: Shared, always = false): Promise<void> {
    const { connection, settings, gates, selected, clock, metrics, keptOff = {} } = this.#settings;
    const { name } = controller;
    const log = connection.instruments.log.with({ controller: name });
    const reason = reasonToSkip(controller, always ? [name] : selected, gates);
    if (reason !== undefined || controller.cloudOnly) {
      log.info('Skipping controller', { reason });
      return;
    }

    const danger = lookup(keptOff, name);
    if (danger !== undefined) {
      this.keptOff.set(name, danger);
      log.warn('Skipping controller', { reason: danger });
      return;
    }

    const cache = new ControllerCache(this.cache, this.#settings.namespaces);
    const instruments = { clock, log, metrics };
    const readiness = new Map<string, () => string | undefined>();
    const result = await controller.setup(
      {
        ...instruments,
        name,
        cache,
        flags: settings.of(controller.flags ?? {}),
        gates,
        apiServerCa: connection.server.caBundle,
        once: <T>(create: () => T) => getOrCreate(this.#singletons, create, create) as T,
        addReadinessCheck: (check, problem) => readiness.set(check, problem),
      },
      shared,
    );
    if ('skipped' in result) {
      cache.release();
      log.info('Skipping controller', { reason: result.skipped });
      return;
    }
    const loops = attachLoops(result, cache, this.#settings.userAgent.split('/')[0] ?? '', name);
    cache.seal();
    void cache.untilWaiting().then((resource) => {
      log.warn('Waiting until the API server serves a kind', { resource });
    });
    this.controllers.push(
      new RunningController({
        descriptor: controller,
        loops,
        cache,
        instruments,
        manager: this.#settings,
        readiness,
      }),
    );
  }

  /**
   * Runs each controller once its own stores are ready, until the term ends. A cache that was
   * filled while standing by first catches up with the last leader's writes.
   */
  async run(
    controllers: readonly RunningController[],
    term: Term,
    wasStandingBy: boolean,
  ): Promise<void> {
    this.cache.start();
    const catchUps = new Map<Watch, Promise<void>>();
    const catchUp = (watch: Watch): Promise<void> =>
      getOrCreate(catchUps, watch, () => watch.catchUp());
    await Promise.all(
      controllers.map((controller) =>
        controller.run(term, wasStandingBy ? controller.cache.catchUp(catchUp) : []),
      ),
    );
  }

  logRunning(): void {
    const { log } = this.#settings.connection.instruments;
    const reconciles = this.#running;
    log.info('Reconciles are running', { count: reconciles.length });
    for (const reconcile of reconciles) log.info('Reconciling', reconcile);
  }

  /** Names the work that the caller has interrupted, or else all that it may be. */
  logStall(): void {
    const { log } = this.#settings.connection.instruments;
    const stack = wholeStack();
    const receiving = this.controllers.flatMap(({ name: controller, cache }) =>
      cache.watches.flatMap(({ kind, mirror: { receiving: key } }) =>
        key === undefined ? [] : { controller, queue: `watch-${resourceName(kind)}`, key },
      ),
    );
    const onStack = this.#running.filter(({ controller, key }) =>
      stack.includes(`${frameName(controller, key)} (`),
    );
    const suspects = [receiving, onStack, this.#running].find(({ length }) => length > 0) ?? [{}];
    for (const suspect of suspects)
      log.error('the event loop is stalled', 'Giving up', suspect, { stack });
  }

  get #running(): { controller: string; queue: string; key: string; seconds: number }[] {
    return this.controllers.flatMap(({ name: controller, runners }) =>
      runners.flatMap(({ name: queue, running }) =>
        running.map((each) => ({ controller, queue, ...each })),
      ),
    );
  }

  get waiting(): (WaitingKey & { readonly controller: string; readonly queue: string })[] {
    return this.controllers.flatMap(({ name: controller, runners }) =>
      runners.flatMap(({ name: queue, waiting }) =>
        waiting.all.map((wait) => ({ controller, queue, ...wait })),
      ),
    );
  }

  get failures(): (Failure & { readonly controller: string; readonly queue: string })[] {
    const failing = this.controllers.flatMap(({ name: controller, runners, cache }) => [
      ...runners.flatMap(({ name: queue, failures }) =>
        failures.map((failure) => ({ controller, queue, ...failure })),
      ),
      ...cache.watches.flatMap(({ kind, mirror }) => {
        const queue = `watch-${resourceName(kind)}`;
        return [...mirror.setAside].map(([key, error]) => ({
          controller,
          queue,
          key,
          failures: 1,
          error,
        }));
      }),
    ]);
    return [...failing, ...this.#settings.brakes.held.map((held) => ({ ...held, failures: 0 }))];
  }
}

/** With the asynchronous frames, which lead to the reconcile. */
function wholeStack(): string {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = STACK_FRAMES;
  const { stack = '' } = new Error();
  Error.stackTraceLimit = limit;
  return stack;
}
