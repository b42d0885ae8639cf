import { expect, it } from 'vitest';
import { withCondition } from './condition.js';

it("moves a condition's transition time only with its status", () => {
  const first = withCondition<{ type: string; status: string }>(
    [],
    { type: 'Ready', status: 'True' },
    0,
  );
  expect(withCondition(first, { type: 'Ready', status: 'True' }, 5000)).toEqual(first);
  expect(withCondition(first, { type: 'Ready', status: 'False' }, 5000)).toEqual([
    { type: 'Ready', status: 'False', lastTransitionTime: '1970-01-01T00:00:05Z' },
  ]);
});
