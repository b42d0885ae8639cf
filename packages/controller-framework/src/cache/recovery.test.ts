import { expect, it } from 'vitest';
import { ApiError, ConnectionError, TransportError } from '../client/errors.js';
import { EndedEarly, moreUrgent, needAfter } from './recovery.js';

const refusal = (code: number, reason?: string) =>
  new ApiError(code, { code, details: { causes: [{ reason }] } });

const away = new TransportError('', { cause: new ConnectionError() });

it.each([
  ['no connection', away, 'distrust distrust distrust distrust'],
  ["a proxy's 502", new ApiError(502, {}), 'distrust distrust distrust distrust'],
  ['a broken stream', new TransportError(''), 'check distrust distrust list'],
  ['an early end', new EndedEarly(), 'check check distrust list'],
  ['a late end', new Error('timed out'), 'check check check list'],
  ['410', refusal(410), 'list distrust distrust list'],
  ['a version to come', refusal(504, 'ResourceVersionTooLarge'), 'list distrust distrust list'],
  ['405', refusal(405), 'list list list list'],
  ['429', refusal(429), 'nothing nothing nothing nothing'],
  ['500', refusal(500), 'nothing nothing nothing list'],
])('after %s: alone, after a broken request, after a pause, and for long', (_, error, needs) => {
  const calm = { brokeBefore: false, wasPaused: false, isLasting: false };
  const changes = [{}, { brokeBefore: true }, { wasPaused: true }, { isLasting: true }];
  expect(changes.map((change) => needAfter(error, { ...calm, ...change })).join(' ')).toBe(needs);
});

it.each([
  ['nothing', 'check'],
  ['check', 'list'],
  ['list', 'distrust'],
] as const)('%s yields to %s', (less, more) => {
  expect([moreUrgent(less, more), moreUrgent(more, less)]).toEqual([more, more]);
});
