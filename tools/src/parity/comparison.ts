import { changesIn, lastingChanges } from './handover.js';
import { compareRuns } from './play.js';
import type { RecordFile, SuiteRecord } from './records/file.js';
import { restoreCluster, saveCluster } from './records/settled-cluster.js';
import { type Checkpoint, LiveRun, recordedRun, type Run } from './run.js';
import { Side, startBoth } from './side.js';
import type { Scenario, Suite } from './suite.js';

/** A cluster under upstream's manager. */
interface Upstream {
  readonly side: Side;
  /** The scenarios whose objects were left half way. */
  readonly abandoned: Scenario[];
}

interface ComparisonOptions {
  /** Without one, upstream runs and nothing is kept. */
  readonly file?: RecordFile;
  /** How long two sides have to agree at a checkpoint. */
  readonly timeoutMs?: number;
}

/** One suite's cluster under our manager, against one under upstream's or the record of that. */
export class Comparison {
  /** What ours showed in each of the suite's own scenarios so far. */
  readonly #shown = new Map<Scenario, readonly Checkpoint[]>();
  #oracle: Upstream | SuiteRecord;
  /** Where upstream plays again, in a suite that is not serial. */
  #spare: Promise<Upstream> | undefined;
  #hasDiffered = false;

  private constructor(
    private readonly suite: Suite,
    private readonly ours: Side,
    oracle: Upstream | SuiteRecord,
    private readonly options: ComparisonOptions,
  ) {
    this.#oracle = oracle;
  }

  static async start(suite: Suite, options: ComparisonOptions = {}): Promise<Comparison> {
    const record = options.file?.read();
    if (record) return new Comparison(suite, await Side.start('ours', suite), record, options);
    const [side, ours] = await startBoth(Side.start('upstream', suite), Side.start('ours', suite));
    return new Comparison(suite, ours, { side, abandoned: [] }, options);
  }

  /**
   * Resolves to what differs. Ours plays once. Upstream has races of its own, so after a difference
   * it plays again on a fresh cluster, and must then do just what ours did.
   */
  async run(scenario: Scenario): Promise<readonly string[]> {
    const ours = new LiveRun(this.suite, scenario, this.ours);
    try {
      const first = await this.#compare(this.#oracle, scenario, ours);
      if (first.length === 0) return first;
      this.#hasDiffered = true;
      if (ours.failed) return first;
      const second = await this.#compare(await this.#freshUpstream(), scenario, ours);
      if (second.length > 0) return [...first, 'When upstream played again:', ...second];
      console.warn([`Upstream has two outcomes of "${scenario.name}":`, ...first].join('\n'));
      // It may hold the rarer one.
      this.options.file?.remove();
      return second;
    } finally {
      await ours.stop();
      if (this.suite.scenarios.includes(scenario)) this.#shown.set(scenario, ours.checkpoints);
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

  /** What ours would change on the clusters that upstream has settled. No scenario can follow. */
  async handoverChanges(): Promise<string[]> {
    const unsettled = this.suite.scenarios.filter((scenario) => scenario.unsettled);
    const lines: string[] = [];
    for (const oracle of [this.#oracle, await this.#spare]) {
      if (!oracle) continue;
      const changes =
        'side' in oracle
          ? await lastingChanges(() => oracle.side.plan(), [...unsettled, ...oracle.abandoned])
          : changesIn(await (await restoreCluster(this.ours, oracle.settled))(), unsettled);
      lines.push(...changes);
    }
    if (lines.length === 0) await this.#record(unsettled);
    return lines;
  }

  async stop(): Promise<void> {
    const spare = await this.#spare?.catch(() => undefined);
    const sides = [this.ours, spare?.side, 'side' in this.#oracle ? this.#oracle.side : undefined];
    await Promise.all(sides.flatMap((side) => side?.stage.cluster.stop() ?? []));
  }

  async #compare(
    oracle: Upstream | SuiteRecord,
    scenario: Scenario,
    ours: Run,
  ): Promise<readonly string[]> {
    const { timeoutMs } = this.options;
    if (!('side' in oracle)) {
      const recorded = recordedRun('upstream', oracle.checkpoints[scenario.name] ?? []);
      return compareRuns(recorded, ours, timeoutMs);
    }
    const upstream = new LiveRun(this.suite, scenario, oracle.side);
    const lines = await compareRuns(upstream, ours, timeoutMs).finally(() => upstream.stop());
    if (lines.length > 0) oracle.abandoned.push(scenario);
    return lines;
  }

  /** In a serial suite it first plays the earlier scenarios, and then serves for the later ones. */
  async #freshUpstream(): Promise<Upstream> {
    const start = async (): Promise<Upstream> => ({
      side: await Side.start('upstream', this.suite),
      abandoned: [],
    });
    if (!this.suite.serial) return (this.#spare ??= start());
    if ('side' in this.#oracle) await this.#oracle.side.stage.cluster.stop();
    const fresh = (this.#oracle = await start());
    for (const [earlier, checkpoints] of this.#shown)
      await this.#compare(fresh, earlier, recordedRun('ours', checkpoints));
    return fresh;
  }

  /** Only a run in which both sides agreed on every scenario shows that upstream had settled. */
  async #record(unsettled: readonly Scenario[]): Promise<void> {
    const isWhole = this.suite.scenarios.every((scenario) => this.#shown.has(scenario));
    const { file } = this.options;
    if (!file || !('side' in this.#oracle) || !isWhole || this.#hasDiffered) return;
    const { side } = this.#oracle;
    await side.freeze();
    const settled = await saveCluster(side);
    if (changesIn(await side.plan(), unsettled).length > 0) return;
    const checkpoints = [...this.#shown].map(([{ name }, shown]) => [name, shown] as const);
    file.write({ checkpoints: Object.fromEntries(checkpoints), settled });
  }
}
