import { expect, it } from 'vitest';
import { ApiError, ConnectionError, TransportError } from '../client/errors.js';
import { EndedEarly, moreUrgent, needAfter } from './recovery.js';

const refusal = (code: number, reason?: string) =>
  new ApiError(code, { code, details: { causes: [{ reason }] } });

it.each([
  [
    'no connection',
    new TransportError('', { cause: new ConnectionError() }),
    ['distrust', 'distrust', 'distrust'],
  ],
  ["a proxy's 502", new ApiError(502, {}), ['distrust', 'distrust', 'distrust']],
  ['a broken stream', new TransportError(''), ['check', 'distrust', 'distrust']],
  ['an early end', new EndedEarly(), ['check', 'check', 'distrust']],
  ['a late end', new Error('timed out'), ['check', 'check', 'check']],
  ['410', refusal(410), ['list', 'distrust', 'distrust']],
  ['a version to come', refusal(504, 'ResourceVersionTooLarge'), ['list', 'distrust', 'distrust']],
  ['429', refusal(429), ['nothing', 'nothing', 'nothing']],
])('after %s: alone, after a broken request, and after a pause', (_, error, needs) => {
  expect([
    needAfter(error, { brokeBefore: false, wasPaused: false }),
    needAfter(error, { brokeBefore: true, wasPaused: false }),
    needAfter(error, { brokeBefore: false, wasPaused: true }),
  ]).toEqual(needs);
});

it.each([
  ['nothing', 'check'],
  ['check', 'list'],
  ['list', 'distrust'],
] as const)('%s yields to %s', (less, more) => {
  expect([moreUrgent(less, more), moreUrgent(more, less)]).toEqual([more, more]);
});
