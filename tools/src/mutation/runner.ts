import { startTests, type VitestRunner, type VitestRunnerConfig } from '@vitest/runner';
import { Journal, JOURNAL_VARIABLE } from './journal.js';

/** A test is in an endless loop once it has taken this many more steps than with no mutant. */
const LOOP = { factor: 20, margin: 2_000_000 };
/** A test of more steps than this, such as one of a size limit, would take most of a run. */
const HEAVY_STEPS = 500_000;

type Hits = Record<string, number>;

/** What Stryker's instrumented code reads and writes. */
interface Switchboard {
  readonly activeMutant: string | undefined;
  currentTestId?: string;
  mutantCoverage?: { static: Hits; perTest: Record<string, Hits> };
}

interface LoadedModule {
  importers: Set<string>;
  promise?: unknown;
  exports?: unknown;
  evaluated: boolean;
}

interface ModuleRunner {
  import(file: string): Promise<unknown>;
  evaluatedModules: { getModuleById(id: string): LoadedModule | undefined };
}

const trial = { mutant: undefined as string | undefined, steps: 0, limit: Infinity };

const switchboard: Switchboard = {
  // Nearly every expression asks, so this finds a loop at once, however loaded the machine is.
  get activeMutant() {
    if (++trial.steps > trial.limit) throw new Error('The mutant loops');
    return trial.mutant;
  },
};
Object.assign(globalThis, { __stryker__: switchboard });

/**
 * Runs a test file as usual, and then again for each mutant that it reaches, all in one process.
 * Stryker's own runner starts a worker for each mutant, which takes over a second.
 */
export default class MutantRunner implements VitestRunner {
  /** Set by vitest. */
  declare readonly moduleRunner: ModuleRunner;

  /** By test, with no mutant. */
  readonly #steps = new Map<string, number>();

  constructor(readonly config: VitestRunnerConfig) {}

  importFile(file: string): Promise<unknown> {
    return this.moduleRunner.import(file);
  }

  onBeforeRunTask({ id }: { id: string }): void {
    switchboard.currentTestId = id;
    trial.steps = 0;
  }

  onAfterRunTask({ id }: { id: string }): void {
    this.#steps.set(id, trial.steps);
    switchboard.currentTestId = undefined;
  }

  async onAfterRunFiles([first]: {
    filepath: string;
    result?: { state: string };
  }[]): Promise<void> {
    if (first?.result?.state !== 'pass') return;
    const journal = new Journal(process.env[JOURNAL_VARIABLE] ?? '');
    journal.add({ event: 'started', pid: process.pid });
    const { static: atLoad = {}, perTest = {} } = structuredClone(switchboard.mutantCoverage) ?? {};
    for (const [id, { file, isCritical }] of Object.entries(journal.assignment())) {
      const reaching = [...this.#steps].filter(
        ([test]) => id in atLoad || id in (perTest[test] ?? {}),
      );
      if (reaching.length === 0) continue;
      const light = reaching.filter(([, steps]) => steps <= HEAVY_STEPS);
      const chosen = new Map(isCritical || light.length === 0 ? reaching : light);
      journal.add({ event: 'trying', id });
      trial.mutant = id;
      this.#unload(file);
      const passed = await this.#passes(first.filepath, (test) => chosen.has(test));
      trial.mutant = undefined;
      this.#unload(file);
      journal.add({ event: passed ? 'missed' : 'caught', id });
    }
    // Tests that cannot run twice, or that a mutant has spoiled, would seem to catch everything.
    if (await this.#passes(first.filepath, () => true)) journal.add({ event: 'finished' });
  }

  async #passes(testFile: string, isWanted: (testId: string) => boolean): Promise<boolean> {
    this.#unload(testFile);
    let failed = false;
    const allow = (usualSteps = 0): void => {
      Object.assign(trial, { steps: 0, limit: usualSteps * LOOP.factor + LOOP.margin });
    };
    allow();
    const files = await startTests([testFile], {
      config: this.config,
      importFile: (file) => this.importFile(file),
      onBeforeRunTask: (test) => {
        allow(this.#steps.get(test.id));
        if (failed || !isWanted(test.id)) test.mode = 'skip';
      },
      onAfterRunTask(test) {
        failed ||= test.result?.state === 'fail';
      },
    });
    return files.every(({ result }) => result?.state !== 'fail');
  }

  /** With all that imports it, so that constants and memos are computed anew. */
  #unload(file: string): void {
    const stale = new Set([file]);
    for (const id of stale) {
      const module = this.moduleRunner.evaluatedModules.getModuleById(id);
      if (!module) continue;
      Object.assign(module, { promise: undefined, exports: undefined, evaluated: false });
      for (const importer of module.importers) stale.add(importer);
    }
  }
}
