import { expect, it } from 'vitest';
import { ReconcileError, requeueAfter } from './outcome.js';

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
