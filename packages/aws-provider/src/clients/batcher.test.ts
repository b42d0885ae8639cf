import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { Batcher } from './batcher.js';

const clock = {
  now: Date.now,
  sleep: (_: number, signal: AbortSignal) => sleep(1, undefined, { signal }),
};
const { signal } = new AbortController();

function held() {
  const requests: { keys: string[]; signal: AbortSignal; finish: () => void }[] = [];
  const request = (keys: string[], own: AbortSignal) =>
    new Promise<string[]>((resolve) =>
      requests.push({ keys, signal: own, finish: () => resolve(keys) }),
    );
  return { requests, batcher: new Batcher(clock, request) };
}

test('a caller never gets the answer to a request that began before it asked', async () => {
  const { requests, batcher } = held();
  const first = batcher.join('a', signal);
  await vi.waitUntil(() => requests[0]);
  const later = Promise.all([batcher.join('a', signal), batcher.join('b', signal)]);
  requests[0]!.finish();
  (await vi.waitUntil(() => requests[1])).finish();
  expect(await first).toEqual(['a']);
  expect(await later).toEqual([
    ['a', 'b'],
    ['a', 'b'],
  ]);
});

test('a request is aborted only when its last caller has left', async () => {
  const { requests, batcher } = held();
  const callers = [new AbortController(), new AbortController()];
  const results = callers.map((caller) => batcher.join('a', caller.signal));
  const request = await vi.waitUntil(() => requests[0]);
  for (const [index, caller] of callers.entries()) {
    expect(request.signal.aborted).toBe(false);
    caller.abort();
    await expect(results[index]).rejects.toThrow('abort');
  }
  expect(request.signal.aborted).toBe(true);
});

test('a failure reaches its own callers and no later ones', async () => {
  const request = vi.fn().mockRejectedValueOnce(new Error('down')).mockResolvedValue('up');
  const batcher = new Batcher(clock, request);
  await expect(batcher.join('a', signal)).rejects.toThrow('down');
  expect(await batcher.join('a', signal)).toBe('up');
});

test('many keys fill the open request first, and then as few more as hold them', async () => {
  const batcher = new Batcher(clock, (keys: string[]) => Promise.resolve(keys), 2);
  const other = batcher.join('a', signal);
  expect(await batcher.joinAll(['b', 'c', 'd', 'e'], signal)).toEqual([
    ['a', 'b'],
    ['c', 'd'],
    ['e'],
  ]);
  expect(await other).toEqual(['a', 'b']);
  expect(await batcher.joinAll([], signal)).toEqual([]);
});
