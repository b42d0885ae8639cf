import { setTimeout as sleep } from 'node:timers/promises';
import { stringifyJson } from '@outtree/controller-framework';
import { AGREEMENT_TIMEOUT_MS, namespaceOf, playScenario } from './play.js';
import { Side, startBoth } from './side.js';
import type { Scenario, Suite } from './suite.js';

/** One suite's pair of clusters: upstream's manager runs on one, and ours on the other. */
export class Comparison {
  /** Their objects were left half way. */
  readonly #abandoned = new Set<Scenario>();

  private constructor(
    private readonly suite: Suite,
    readonly upstream: Side,
    readonly ours: Side,
  ) {}

  static async start(suite: Suite): Promise<Comparison> {
    return new Comparison(
      suite,
      ...(await startBoth(Side.start('upstream', suite), Side.start('ours', suite))),
    );
  }

  run(scenario: Scenario): Promise<readonly string[]> {
    return playScenario(this.suite, scenario, [this.upstream, this.ours]);
  }

  /** Upstream has races of its own, so a difference counts only if fresh clusters show one too. */
  async runOrRepeat(scenario: Scenario): Promise<readonly string[]> {
    const first = await this.run(scenario);
    if (first.length === 0) return first;
    console.warn([`Repeating "${scenario.name}", after:`, ...first].join('\n'));
    this.#abandoned.add(scenario);
    const { serial, scenarios } = this.suite;
    const fresh = await Comparison.start(this.suite);
    try {
      for (const earlier of serial ? scenarios.slice(0, scenarios.indexOf(scenario)) : [])
        await fresh.run(earlier);
      return await fresh.run(scenario);
    } finally {
      await fresh.stop();
    }
  }

  /** The requests of our manager that the stock RBAC refused. */
  async refusals(): Promise<string[]> {
    const refused = (await this.ours.stage.cluster.auditLog()).filter(
      ({ code, userAgent, decision }) =>
        code === 403 && decision === 'forbid' && userAgent.includes(`(${this.suite.manager})`),
    );
    return [...new Set(refused.map(({ user, verb, uri }) => `${user} may not ${verb} ${uri}`))];
  }

  /** What ours would change on the cluster that upstream has settled. */
  async handoverChanges(): Promise<string[]> {
    const unsettled = this.suite.scenarios
      .filter((scenario) => scenario.unsettled ?? this.#abandoned.has(scenario))
      .map(namespaceOf);
    const deadline = performance.now() + AGREEMENT_TIMEOUT_MS;
    for (;;) {
      const { changes, errors } = await this.upstream.plan();
      const lines = [...changes, ...errors]
        .map((entry) => stringifyJson(entry))
        .filter((line) => !unsettled.some((name) => line.includes(name)));
      if (lines.length === 0 || performance.now() > deadline) return lines;
      await sleep(2000);
    }
  }

  async stop(): Promise<void> {
    await Promise.all([this.upstream, this.ours].map(({ stage }) => stage.cluster.stop()));
  }
}
