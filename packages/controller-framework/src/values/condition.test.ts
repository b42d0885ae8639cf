import { expect, it } from 'vitest';
import { isConditionTrue, withCondition, withoutCondition } from './condition.js';

const [THEN, NOW] = ['1970-01-01T00:00:00Z', '1970-01-01T00:00:05Z'];
const ready = (status: string, lastTransitionTime?: string, reason = 'New') => ({
  type: 'Ready',
  status,
  reason,
  lastTransitionTime,
});
const other = { ...ready('True', THEN), type: 'Other' };

it.each([
  ['no list', undefined, [ready('True', NOW)]],
  ['only others', [other], [other, ready('True', NOW)]],
  ['the same status', [ready('True', THEN, 'Old'), other], [ready('True', THEN), other]],
  ['another status', [other, ready('False', THEN)], [other, ready('True', NOW)]],
  ['the same status but no time', [ready('True')], [ready('True', NOW)]],
])('sets a condition where there is %s', (_, before, after) => {
  expect(withCondition(before, ready('True'), 5000)).toEqual(after);
});

it.each([
  [undefined, false, []],
  [[other], false, [other]],
  [[other, ready('True')], true, [other]],
  [[ready('Unknown')], false, []],
])('whether %j is ready, and what is left without that condition', (conditions, is, rest) => {
  expect(isConditionTrue(conditions, 'Ready')).toBe(is);
  expect(withoutCondition(conditions, 'Ready')).toEqual(rest);
});
