import { beforeAll, describe, expect, it } from 'vitest';
import { loadSuites } from '../src/parity/catalog.js';
import { Comparison } from '../src/parity/comparison.js';
import { RecordFile } from '../src/parity/records/file.js';
import type { Suite } from '../src/parity/suite.js';

/** Much of a suite is waiting, so two files share them out and overlap. */
export async function testSuites(isWanted: (suite: Suite) => boolean) {
  for (const [name, suite] of await loadSuites()) {
    if (!isWanted(suite)) continue;
    // The key is of the source as it was just loaded, not as it is when the suite's turn comes.
    const file = await RecordFile.of(name, suite);
    describe(name, () => testSuite(suite, file));
  }
}

function testSuite(suite: Suite, file: RecordFile | undefined) {
  let comparison: Comparison;
  beforeAll(async () => {
    comparison = await Comparison.start(suite, { file });
    return () => comparison.stop();
  });

  describe('ends as upstream does', { concurrent: !suite.serial, timeout: 500_000 }, () => {
    for (const scenario of suite.scenarios) {
      it(scenario.name, async () => {
        expect((await comparison.run(scenario)).join('\n')).toBe('');
      });
    }
  });

  it('needs no more than the stock RBAC', async () => {
    expect(await comparison.refusals()).toEqual([]);
  });

  it('would change nothing that upstream has settled', async () => {
    expect(await comparison.handoverChanges()).toEqual([]);
  });
}
