import { expect, it } from 'vitest';
import { withMonotonic } from './clock.js';

const sleep = () => Promise.resolve();

it("counts on when a host's only clock steps back", () => {
  let now = 1_000_000;
  const clock = withMonotonic({ now: () => now, sleep });
  const readings = [500, -240_000, 200].map((step) => ((now += step), clock.monotonic()));
  expect(readings).toEqual([500, 500, 700]);
  expect(clock.now()).toBe(760_700);
});

it("prefers the host's monotonic time", () => {
  expect(withMonotonic({ now: Date.now, monotonic: () => 7, sleep }).monotonic()).toBe(7);
});
