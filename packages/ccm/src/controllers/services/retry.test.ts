import type { CloudChange } from '@outtree/cloud-provider-api';
import { expect, it } from 'vitest';
import { attemptOf, including, isPartOfRetry, newLedger } from './retry.js';

const [a, b, c] = ['a', 'b', 'c'].map((after): CloudChange => ({
  action: 'create',
  resource: 'listeners',
  name: 'lb',
  after,
})) as [CloudChange, CloudChange, CloudChange];
const refusing = (...refused: CloudChange[]) => ({ ...newLedger(), proposed: [a, b], refused });

it.each<[string, CloudChange[], boolean, CloudChange[] | undefined, boolean]>([
  ['an invalid setting', [], true, undefined, true],
  ['a first refusal', [a], false, undefined, false],
  ['the same refusal again', [a], false, [a], true],
  ['another refusal', [b], false, [a], false],
  ['a second failure to read', [], false, [], false],
])('whether a sync is stuck after %s', (_, refused, isInvalid, before, isStuck) => {
  const last = before && attemptOf(refusing(...before), false, undefined);
  expect(attemptOf(refusing(...refused), isInvalid, last).isStuck).toBe(isStuck);
});

it.each<[string, CloudChange, CloudChange[], boolean]>([
  ['what was refused', a, [], true],
  ['what led up to it', b, [], true],
  ['something else', c, [b], false],
  ['something else, once the refused change has passed', c, [b, a], true],
])('whether a retry may make %s', (_, change, made, expected) => {
  expect(isPartOfRetry(attemptOf(refusing(a), false, undefined), change, made)).toBe(expected);
});

it('lets a retry repeat what was proposed for the Nodes just before it', () => {
  const attempt = including(attemptOf(refusing(a), false, undefined), [c]);
  expect([a, c].map((change) => isPartOfRetry(attempt, change, []))).toEqual([true, true]);
});

it('begins a ledger empty', () => {
  expect(Object.values(newLedger()).flat()).toEqual([]);
});
