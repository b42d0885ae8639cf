import { startTests, type VitestRunner, type VitestRunnerConfig } from '@vitest/runner';
import { Journal, JOURNAL_VARIABLE } from './journal.js';

/** A mutant that is reached this many times more often than the original code is looping. */
const LOOP_FACTOR = 100;

type Hits = Record<string, number>;

/** What Stryker's instrumented code reads and writes. */
interface Switchboard {
  activeMutant?: string;
  currentTestId?: string;
  hitCount?: number;
  hitLimit?: number;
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

const switchboard = ((globalThis as { __stryker__?: Switchboard }).__stryker__ ??= {});

/**
 * Runs a test file as usual, and then again for each mutant that it reaches, all in one process.
 * Stryker's own runner starts a worker for each mutant, which takes over a second.
 */
export default class MutantRunner implements VitestRunner {
  /** Set by vitest. */
  declare readonly moduleRunner: ModuleRunner;

  constructor(readonly config: VitestRunnerConfig) {}

  importFile(file: string): Promise<unknown> {
    return this.moduleRunner.import(file);
  }

  onBeforeRunTask({ id }: { id: string }): void {
    switchboard.currentTestId = id;
  }

  onAfterRunTask(): void {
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
    for (const [id, file] of Object.entries(journal.assignment())) {
      const hits = [atLoad, ...Object.values(perTest)].reduce((sum, by) => sum + (by[id] ?? 0), 0);
      if (hits === 0) continue;
      journal.add({ event: 'trying', id });
      Object.assign(switchboard, { activeMutant: id, hitCount: 0, hitLimit: hits * LOOP_FACTOR });
      this.#unload(file);
      const passed = await this.#passes(
        first.filepath,
        (test) => id in atLoad || id in (perTest[test] ?? {}),
      );
      switchboard.activeMutant = undefined;
      this.#unload(file);
      journal.add({ event: passed ? 'missed' : 'caught', id });
    }
    // Tests that cannot run twice, or that a mutant has spoiled, would seem to catch everything.
    if (await this.#passes(first.filepath, () => true)) journal.add({ event: 'finished' });
  }

  async #passes(testFile: string, isWanted: (testId: string) => boolean): Promise<boolean> {
    this.#unload(testFile);
    let failed = false;
    const files = await startTests([testFile], {
      config: this.config,
      importFile: (file) => this.importFile(file),
      onBeforeRunTask(test) {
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
