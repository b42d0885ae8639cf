import { expect, it } from 'vitest';
import { Repeats } from './repeats.js';

it('lets each message through once a minute, with the number that it held back', () => {
  const repeats = new Repeats();
  const steps = [
    ['a', 1000, 0],
    ['a', 1000, undefined],
    ['b', 2000, 0],
    ['a', 60_999, undefined],
    ['a', 61_000, 2],
    ['a', 121_000, 0],
  ] as const;
  expect(steps.map(([message, at]) => [message, at, repeats.admit(message, at)])).toEqual(steps);
});
