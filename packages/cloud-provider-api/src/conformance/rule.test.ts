import { expect, test } from 'vitest';
import { type Conditions, reasonToSkip } from './rule.js';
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
