import { describe, expect, it, vi } from 'vitest';
import { FakeClock } from '../testing/fake-clock.js';
import { WorkQueue } from './queue.js';

describe('the queue', () => {
  const clock = new FakeClock(0);
  const drain = (queue: WorkQueue): string[] => {
    const taken = queue.take();
    return taken ? [taken.key, ...drain(queue)] : [];
  };

  it('merges duplicates, in the order of first arrival', () => {
    const queue = new WorkQueue(clock, () => undefined);
    for (const key of ['a', 'b', 'a', 'c']) queue.add(key);
    expect(drain(queue)).toEqual(['a', 'b', 'c']);
  });

  it('holds a key that is added while it runs until it is done', () => {
    const queue = new WorkQueue(clock, () => undefined);
    queue.add('a');
    queue.take();
    queue.add('a');
    expect(drain(queue)).toEqual([]);
    queue.done('a');
    expect(drain(queue)).toEqual(['a']);
  });

  it('lets changes take turns with the backlog, and runs a key that is in both once', () => {
    const queue = new WorkQueue(clock, () => undefined);
    for (const key of ['a', 'b', 'c', 'd', 'e']) queue.addToBacklog(key);
    for (const key of ['x', 'd', 'y']) queue.add(key);
    queue.addToBacklog('x');
    expect([queue.depth, drain(queue)]).toEqual([7, ['x', 'a', 'd', 'b', 'y', 'c', 'e']]);
    queue.addToBacklog('a');
    queue.addToBacklog('f');
    expect(drain(queue)).toEqual(['f']);
    queue.done('a');
    expect(drain(queue)).toEqual(['a']);
  });

  it('runs a delayed key once, at the earliest time asked for', () => {
    const queue = new WorkQueue(clock, () => undefined);
    for (const delayMs of [30, 10, 20]) queue.add('a', delayMs);
    clock.advance(9);
    expect(drain(queue)).toEqual([]);
    clock.advance(1);
    expect(drain(queue)).toEqual(['a']);
    queue.done('a');
    clock.advance(100);
    expect(drain(queue)).toEqual([]);
  });

  it('delays a key again once its delay has passed', () => {
    const queue = new WorkQueue(clock, () => undefined);
    for (let round = 0; round < 2; round++) {
      queue.add('a', 10);
      clock.advance(10);
      expect(drain(queue)).toEqual(['a']);
      queue.done('a');
    }
  });

  it.each([
    ['add', 'add'],
    ['add', 'addToBacklog'],
    ['addToBacklog', 'add'],
    ['addToBacklog', 'addToBacklog'],
  ] as const)('counts the wait from %s, despite a later %s', (first, second) => {
    const onAdd = vi.fn();
    const queue = new WorkQueue(clock, onAdd);
    clock.advance(1);
    queue[first]('a');
    expect(onAdd).toHaveBeenCalledOnce();
    clock.advance(5);
    queue[second]('a');
    expect([queue.depth, queue.take(), queue.depth]).toEqual([1, { key: 'a', waitedMs: 5 }, 0]);
  });

  it('neither takes nor gives keys once it is closed', () => {
    const queue = new WorkQueue(clock, () => undefined);
    queue.add('a');
    queue.add('b', 10);
    queue.close();
    queue.add('c');
    queue.addToBacklog('d');
    clock.advance(10);
    expect([queue.depth, queue.take()]).toEqual([1, undefined]);
  });
});
