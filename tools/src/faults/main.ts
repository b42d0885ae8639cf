// Usage: npm run faults -- [--suite=NAME] [--upstream] FIRST_SEED [LAST_SEED]
// A seed picks one of the suite's scenarios, in turn, and the faults that it suffers.
import { parseArgs } from 'node:util';
import { groupBy, mapConcurrently, messageOf } from '@outtree/controller-framework';
import { loadSuites } from '../parity/catalog.js';
import type { Suite } from '../parity/suite.js';
import { scheduleFor } from './schedule.js';
import { Trial, type TrialOptions } from './trial.js';

const SCENARIOS_AT_ONCE = 8;
const totals = { passed: 0, failed: 0, faults: 0, violations: 0 };
const strikes = new Map<string, number>();

function report(title: string, lines: readonly string[]): void {
  console.log([title, ...lines.map((line) => line.replace(/^/gm, '    '))].join('\n'));
}

/** Runs seeds that each pick another scenario, on one fresh pair of clusters. */
async function runRound(
  name: string,
  suite: Suite,
  seeds: readonly number[],
  options: TrialOptions,
): Promise<void> {
  const { scenarios, serial } = suite;
  const trial = await Trial.start(suite, options);
  try {
    // A serial scenario builds on those before it.
    const [first = 0] = seeds;
    for (const earlier of serial ? scenarios.slice(0, first % scenarios.length) : [])
      await trial.run(earlier, []);
    const play = async (seed: number): Promise<void> => {
      const scenario = scenarios[seed % scenarios.length];
      if (!scenario) return;
      const { struck, problems } = await trial.run(
        scenario,
        scheduleFor(seed, suite.manager === 'ccm'),
      );
      totals[problems.length > 0 ? 'failed' : 'passed']++;
      totals.faults += struck.length;
      for (const [fault = ''] of struck.map((line) => line.split(' at write ')))
        strikes.set(fault, (strikes.get(fault) ?? 0) + 1);
      report(
        `${problems.length > 0 ? 'FAILED' : 'passed'} --suite=${name} ${seed}: ${scenario.name}`,
        problems.length > 0 ? [...struck, ...problems] : [],
      );
    };
    // Scenarios that run together share the manager, and so each other's kills.
    const alone = seeds.filter((seed) => serial ?? scenarios[seed % scenarios.length]?.needsMemory);
    await mapConcurrently(
      seeds.filter((seed) => !alone.includes(seed)),
      SCENARIOS_AT_ONCE,
      play,
    );
    for (const seed of alone) await play(seed);
    const violations = trial.violations();
    totals.violations += violations.length;
    if (violations.length > 0)
      report(`VIOLATED --suite=${name} ${first} ${seeds.at(-1) ?? first}`, violations);
  } finally {
    await trial.stop();
  }
}

try {
  const { values, positionals } = parseArgs({
    options: { suite: { type: 'string' }, upstream: { type: 'boolean' } },
    allowPositionals: true,
  });
  if (positionals.length > 2 || !positionals.every((text) => /^\d+$/.test(text)))
    throw new Error('give one seed, or the first and the last');
  const suites = await loadSuites();
  const chosen = [...suites].filter(([name]) => values.suite?.split(',').includes(name) ?? true);
  if (chosen.length === 0) throw new Error(`the suites are: ${[...suites.keys()].join(', ')}`);
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(130));

  for (const [name, suite] of chosen) {
    const { length } = suite.scenarios;
    const [first = 0, last = positionals.length > 0 ? first : length - 1] = positionals.map(Number);
    const seeds = Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
    for (const round of groupBy(seeds, (seed) => Math.floor(seed / length)).values()) {
      await runRound(name, suite, round, { implementation: values.upstream ? 'upstream' : 'ours' });
    }
  }
  report(
    'Struck:',
    [...strikes].map(([fault, count]) => `${count} × ${fault}`),
  );
  console.log(
    `${totals.passed} schedules passed and ${totals.failed} failed, with ${totals.faults} faults and ${totals.violations} violations.`,
  );
  process.exitCode = Number(totals.failed + totals.violations > 0);
} catch (error) {
  console.error(`faults: ${messageOf(error)}`);
  process.exit(1);
}
