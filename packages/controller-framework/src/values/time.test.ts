import { expect, it } from 'vitest';
import { microTimestamp, timestamp } from './time.js';

it.each([
  [0, '1970-01-01T00:00:00Z', '1970-01-01T00:00:00.000000Z'],
  [1999, '1970-01-01T00:00:01Z', '1970-01-01T00:00:01.999000Z'],
])('writes %i ms as %s and %s', (ms, time, microTime) => {
  expect([timestamp(ms), microTimestamp(ms)]).toEqual([time, microTime]);
});
