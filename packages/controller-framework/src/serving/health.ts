import { resourceName } from '../kinds/kind.js';
import type { Cancel } from '../support/clock.js';
import type { Instruments } from '../support/instruments.js';
import type { RunningController } from '../manager/running-controller.js';

const REPORT_EVERY_MS = 5000;
const NAMED_IN_A_LINE = 5;

/** Each part by its name, with what is wrong with it, if anything. */
export type Checks = ReadonlyMap<string, string | undefined>;

/** What the probes read of an election. */
interface Election {
  readonly name: string;
  readonly problem: string | undefined;
  readonly isLeading: boolean;
}

/** What the probes are told. */
export class Health {
  readonly #controllers: readonly RunningController[];
  readonly #elections: readonly Election[];
  readonly #release: Pick<Election, 'problem'> | undefined;

  /** Each election is sought once those before it are won. */
  constructor(
    controllers: readonly RunningController[],
    elections: readonly Election[] = [],
    release?: Pick<Election, 'problem'>,
    private readonly webhooks?: Pick<Election, 'problem'>,
  ) {
    this.#release = release;
    this.#controllers = controllers;
    this.#elections = elections;
  }

  /** Only what a restart cures, since a restart stops all that still works. */
  get liveness(): Checks {
    return new Map(this.#controllers.map(({ name, problem }) => [name, problem]));
  }

  /** Whether this replica does all its work, or could if it led. */
  get readiness(): Checks {
    const checks = new Map(this.liveness);
    if (this.#release) checks.set('release', this.#release.problem);
    if (this.webhooks) checks.set('webhooks', this.webhooks.problem);
    for (const [name, problem] of this.#controllers.flatMap(({ readiness }) => readiness))
      checks.set(name, problem);
    for (const election of this.#elections) {
      checks.set(`lease-${election.name}`, election.problem);
      if (!election.isLeading) break;
    }
    for (const watch of this.#controllers.flatMap(({ cache }) => cache.requiredWatches)) {
      const name = `watch-${resourceName(watch.kind)}`;
      checks.set(name, checks.get(name) ?? watch.problem);
    }
    return checks;
  }

  /** Shows the checks as a metric, and logs when readiness is lost or regained. */
  report({ clock, log, metrics }: Instruments): Cancel {
    const gauge = metrics.gauge({
      name: 'kubernetes_healthcheck',
      help: '1 for each check of /livez and /readyz that passes, and 0 for each that fails.',
      labelNames: ['name', 'type'],
    });
    metrics.beforeScrape(() => {
      gauge.reset();
      for (const [type, checks] of Object.entries({ livez: this.liveness, readyz: this.readiness }))
        for (const [name, problem] of checks) gauge.set({ name, type }, Number(!problem));
    });

    const look = (wasReady: boolean): void => {
      const failing = [...this.readiness].filter(([, problem]) => problem);
      const [[, cause] = []] = failing;
      const parts = failing.slice(0, NAMED_IN_A_LINE).map(([name]) => name);
      if (cause && wasReady) log.warn('Not ready', { failing: failing.length, parts, cause });
      if (!cause && !wasReady) log.info('Ready');
      cancel = clock.after(REPORT_EVERY_MS, () => look(!cause));
    };
    let cancel = clock.after(REPORT_EVERY_MS, () => look(true));
    return () => cancel();
  }
}
