import { expect, test, vi } from 'vitest';
import { Pacer } from './pacer.js';

test('slows every caller once for a burst of refusals, and recovers', async () => {
  const waits: number[] = [];
  const pacer = new Pacer({ now: () => 0, sleep: (ms) => Promise.resolve(void waits.push(ms)) });
  const { signal } = new AbortController();
  const admit = (callers: number) =>
    Promise.all(Array.from({ length: callers }, () => pacer.admit(signal)));

  for (const ticket of await admit(5)) pacer.throttled(ticket);
  for (const ticket of await admit(2)) pacer.throttled(ticket);
  await admit(1);
  expect(waits).toEqual([50, 50, 100]);

  for (let n = 0; n < 40; n++) pacer.succeeded();
  await admit(3);
  expect(waits).toHaveLength(3);
});

test.each([
  [1, 0, 50],
  [1, 1, 45],
  [3, 0, 200],
  [20, 0, 5000],
])('after %i slowdowns and %i successes, waits %i ms', async (slowdowns, successes, gap) => {
  const sleep = vi.fn(() => Promise.resolve());
  const pacer = new Pacer({ now: () => 0, sleep });
  const { signal } = new AbortController();
  for (let n = 0; n < slowdowns; n++) pacer.throttled(await pacer.admit(signal));
  for (let n = 0; n < successes; n++) pacer.succeeded();
  await pacer.admit(signal);
  expect(sleep).toHaveBeenLastCalledWith(gap, signal);
});
