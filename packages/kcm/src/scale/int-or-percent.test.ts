import { expect, it } from 'vitest';
import { resolveCount } from './int-or-percent.js';

it('takes a percentage of any length', () => {
  const surge = `${'9'.repeat(400)}%`;
  expect([0, 100].map((total) => resolveCount(surge, total, Math.ceil))).toEqual([0, 2 ** 31 - 1]);
});
