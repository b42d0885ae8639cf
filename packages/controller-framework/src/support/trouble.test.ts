import { expect, it } from 'vitest';
import { FakeClock } from '../testing/fake-clock.js';
import { Trouble } from './trouble.js';

it.each<[(string | number)[], string | undefined, number, string | undefined]>([
  [[60_000], undefined, 0, undefined],
  [[5000, 'refused', 30_000], 'refused', 30_000, undefined],
  [['refused', 30_000, 'timed out', 1], 'timed out', 30_001, 'timed out'],
  [['refused', 60_000, 'success'], undefined, 0, undefined],
  [['refused', 60_000, 'success', 'refused', 1], 'refused', 1, undefined],
])('after the results and waits %j', (steps, ...expected) => {
  const clock = new FakeClock(0);
  const trouble = new Trouble(clock);
  for (const step of steps) {
    if (typeof step === 'number') clock.advance(step);
    else if (step === 'success') trouble.end();
    else trouble.note(step);
  }
  expect([trouble.cause, trouble.lastedMs, trouble.lasting]).toEqual(expected);
});
