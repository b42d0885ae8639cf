import { expect, it } from 'vitest';
import { FakeClock } from '../testing/fake-clock.js';
import { wakeAt } from './context.js';

it.each([
  [[Infinity, 109, 105], [5]],
  [[NaN, 109], [9]],
  [[Infinity], []],
])('a key wakes at the first of %j', (times, expected) => {
  const delays = [];
  wakeAt({ clock: new FakeClock(100), onWake: (delayMs) => delays.push(delayMs) }, times);
  expect(delays).toEqual(expected);
});
