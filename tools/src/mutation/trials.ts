import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ViteUserConfig } from 'vitest/config';
import { createVitest, type TestUserConfig, type Vitest } from 'vitest/node';
import { ROOT } from '../packaging/workspace.js';
import { Refusal, shown } from './choose.js';
import { type Entry, Journal, JOURNAL_VARIABLE } from './journal.js';
import type { Planted } from './mutants.js';

/** A mutant whose tests take longer than this has hung them. */
const PATIENCE_MS = 30_000;

export type Coverage = Record<'lines' | 'branches', { total: number; covered: number }>;

interface Baseline {
  readonly coverage: Record<string, Coverage>;
  /** The quickest first, so that a slow one meets only the mutants that the others missed. */
  readonly testFiles: readonly string[];
}

/** Runs the unit tests that import the files, as they are. */
export function runBaseline(files: readonly string[]): Promise<Baseline> {
  return inScratchFolder(async (folder) => {
    const vitest = await unitTests({
      related: [...files],
      isolate: false,
      coverage: {
        enabled: true,
        include: files.map(shown),
        reporter: ['json-summary'],
        reportsDirectory: folder,
      },
    });
    const { testModules } = await vitest.start().finally(() => vitest.close());
    const failed = testModules.find((module) => !module.ok());
    if (failed) throw new Refusal(`${shown(failed.moduleId)} fails with no bug planted`);
    const summary = readFileSync(join(folder, 'coverage-summary.json'), 'utf8');
    return {
      coverage: JSON.parse(summary) as Baseline['coverage'],
      testFiles: testModules
        .toSorted((a, b) => a.diagnostic().duration - b.diagnostic().duration)
        .map(({ moduleId }) => moduleId),
    };
  });
}

/** Resolves to the IDs of the mutants that some test catches. */
export function tryMutants(
  { sources, mutants }: Planted,
  testFiles: readonly string[],
  critical: ReadonlySet<string>,
): Promise<Set<string>> {
  return inScratchFolder(async (folder) => {
    const journal = new Journal(folder);
    const vitest = await unitTests(
      { runner: join(ROOT, 'tools/src/mutation/runner.ts'), env: { [JOURNAL_VARIABLE]: folder } },
      [{ name: 'mutants', enforce: 'pre', load: (id) => sources.get(id) }],
    );
    const caught = new Set<string>();
    try {
      await vitest.standalone();
      for (const testFile of testFiles) {
        const missed = new Set<string>();
        let last: Entry | undefined;
        do {
          const open = mutants.filter(
            ({ id, exemption }) => !exemption && !caught.has(id) && !missed.has(id),
          );
          journal.assign(
            Object.fromEntries(
              open.map(({ id, file }) => [id, { file, isCritical: critical.has(file) }]),
            ),
          );
          await endingHangs(
            journal,
            vitest.runTestSpecifications(vitest.getModuleSpecifications(testFile)),
          );
          const entries = journal.entries();
          for (const entry of entries) {
            if (entry.event === 'caught') caught.add(entry.id);
            if (entry.event === 'missed') missed.add(entry.id);
          }
          last = entries.at(-1);
          // It hung or crashed the process, so the rest need a new one.
          if (last?.event === 'trying') caught.add(last.id);
        } while (last?.event === 'trying');
        if (last?.event !== 'finished')
          throw new Refusal(`${shown(testFile)} fails when it is run again in one process`);
      }
    } finally {
      await vitest.close();
    }
    return caught;
  });
}

async function endingHangs(journal: Journal, run: Promise<unknown>): Promise<void> {
  let seen = 0;
  const watchdog = setInterval(() => {
    const entries = journal.entries();
    const [first] = entries;
    if (entries.length === seen && first?.event === 'started' && entries.at(-1)?.event === 'trying')
      process.kill(first.pid, 'SIGKILL');
    seen = entries.length;
  }, PATIENCE_MS);
  await run.finally(() => clearInterval(watchdog));
}

function unitTests(
  options: TestUserConfig,
  plugins: ViteUserConfig['plugins'] = [],
): Promise<Vitest> {
  return createVitest(
    'test',
    {
      config: false,
      root: ROOT,
      include: ['packages/*/src/**/*.test.ts', 'tools/src/cel/*.test.ts'],
      passWithNoTests: true,
      watch: false,
      maxWorkers: 1,
      testTimeout: 2 * PATIENCE_MS,
      reporters: [{}],
      silent: true,
      ...options,
    },
    { plugins, ssr: { resolve: { conditions: ['@outtree/source', 'node'] } } },
  );
}

async function inScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'outtree-mutation-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
