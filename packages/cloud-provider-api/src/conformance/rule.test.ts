import { expect, test } from 'vitest';
import { type Conditions, only, reasonToSkip, rulesOf } from './rule.js';
import type { TestCloud } from './test-cloud.js';

test.each<[Conditions, Partial<TestCloud>, boolean, string | undefined]>([
  [{}, {}, true, undefined],
  [{ hook: 'invalidAnnotations' }, {}, false, 'has no invalidAnnotations'],
  [{ hook: 'invalidAnnotations' }, { invalidAnnotations: {} }, false, undefined],
  [{ field: 'nodePort' }, {}, false, undefined],
  [{ field: 'nodePort' }, { ignoredFields: ['ipFamilies'] }, false, undefined],
  [{ field: 'nodePort' }, { ignoredFields: ['nodePort'] }, false, 'has nodePort'],
  [{ sparesBasic: true }, {}, false, undefined],
  [{ sparesBasic: true }, {}, true, 'only ports and Nodes'],
])('a rule with %j, on %j, for a basic provider: %s', (rule, cloud, isBasic, reason) => {
  expect(reasonToSkip(rule, cloud as TestCloud, isBasic)).toEqual(
    reason && expect.stringContaining(reason),
  );
});

test('a rule is named after its first capability, and keeps the conditions of each `only`', () => {
  const check = () => Promise.resolve();
  const rules = rulesOf(['orphans', 'routes'], { 'it works': check });
  expect(only({ hook: 'addCluster' }, only({ sparesBasic: true }, rules))).toEqual([
    {
      name: 'orphans: it works',
      needs: ['orphans', 'routes'],
      check,
      hook: 'addCluster',
      sparesBasic: true,
    },
  ]);
});
