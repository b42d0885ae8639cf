import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { formatDuration, parseDuration } from './duration.js';

fc.configureGlobal({ seed: 1, numRuns: 300 });

describe('a duration', () => {
  it.each([
    ['1m30s', 90_000],
    ['1.5h', 5_400_000],
    ['-5ms', -5],
    ['0', 0],
    ['.5s', 500],
    ['1µs', 0.001],
  ])('reads %s', (text, ms) => {
    expect(parseDuration(text)).toBe(ms);
  });

  it.each(['', '5', '1d', '1h junk', 's', '1H', '9999999h'])('refuses %j', (text) => {
    expect(() => parseDuration(text)).toThrow(JSON.stringify(text));
  });

  it('survives being written', () => {
    fc.assert(fc.property(fc.integer(), (ms) => parseDuration(formatDuration(ms)) === ms));
  });
});
