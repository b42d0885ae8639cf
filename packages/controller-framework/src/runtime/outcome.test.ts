import { expect, it } from 'vitest';
import { ReconcileError, requeueAfter, requeueAt } from './outcome.js';

it('asks for another run', () => {
  expect(requeueAfter(5)).toEqual({ afterMs: 5 });
});

it.each([
  [undefined, { terminal: false, retryAfterMs: undefined }],
  [{ terminal: true }, { terminal: true }],
  [
    { retryAfterMs: 5, cause: 'busy' },
    { terminal: false, retryAfterMs: 5, cause: 'busy' },
  ],
])('makes a failure with the options %j', (options, fields) => {
  expect(new ReconcileError('Full', 'no room', options)).toMatchObject({
    name: 'ReconcileError',
    reason: 'Full',
    message: 'no room',
    ...fields,
  });
});

const NOW = 1000;

it.each([
  [[Infinity, NOW + 9, NOW + 5], 5],
  [[NOW - 5], 0],
  [[Infinity], undefined],
])('a key due at %j runs again after %s ms', (times, delayMs) => {
  expect(requeueAt(NOW, ...times)).toEqual(
    delayMs === undefined ? undefined : requeueAfter(delayMs),
  );
});

it('does not requeue for a date that cannot be read', () => {
  expect([requeueAt(0, NaN), requeueAt(0, NaN, 5)]).toEqual([undefined, { afterMs: 5 }]);
});
