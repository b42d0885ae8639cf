import { beforeAll, describe, expect, it } from 'vitest';
import { loadSuites } from '../src/parity/catalog.js';
import { Comparison } from '../src/parity/comparison.js';

describe.each([...(await loadSuites())])('%s', (_name, suite) => {
  let comparison: Comparison;
  beforeAll(async () => {
    comparison = await Comparison.start(suite);
    return () => comparison.stop();
  });

  describe(
    'ends as upstream does',
    { concurrent: !suite.serial, timeout: 500_000, retry: 0 },
    () => {
      for (const scenario of suite.scenarios) {
        it(scenario.name, async () => {
          expect((await comparison.runOrRepeat(scenario)).join('\n')).toBe('');
        });
      }
    },
  );

  it('needs no more than the stock RBAC', async () => {
    expect(await comparison.refusals()).toEqual([]);
  });

  it('would change nothing that upstream has settled', async () => {
    expect(await comparison.handoverChanges()).toEqual([]);
  });
});
