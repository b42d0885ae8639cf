import { expect, test, vi } from 'vitest';
import { listing } from './listing.js';

const { signal } = new AbortController();
const clock = { now: () => 10, monotonic: () => 10, sleep: () => Promise.resolve() };

test.each<[string, number[], boolean, string[]]>([
  ['serves those who accept an earlier one', [5, 9], true, ['first', 'first']],
  ['does not serve one who asks for a later one', [10], true, ['second']],
  ['does not serve one who asks for a new one', [5, Infinity], true, ['second', 'second']],
  ['is read again if it fails', [5], false, ['second']],
])('a list that is on its way %s', async (_, sinces, succeeds, expected) => {
  let finish: (() => void) | undefined;
  const first = () =>
    new Promise<string[]>((resolve, reject) => {
      finish = () => (succeeds ? resolve(['first']) : reject(new Error('down')));
    });
  const list = listing(
    clock,
    vi.fn(() => Promise.resolve(['second'])).mockImplementationOnce(first),
  );
  const asked = Promise.allSettled([list(0, signal)]);
  await vi.waitUntil(() => finish);
  const later = Promise.all(sinces.map((since) => list(since, signal)));
  finish!();
  await asked;
  expect((await later).flat()).toEqual(expected);
});
