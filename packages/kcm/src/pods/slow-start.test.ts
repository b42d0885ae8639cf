import { setImmediate } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { inGrowingBatches } from './slow-start.js';

it('finishes the batch in which an item fails, and starts no other', async () => {
  const ended: number[] = [];
  const work = async (item: number) => {
    if (item === 3) throw new Error('quota');
    await setImmediate();
    ended.push(item);
  };
  await expect(inGrowingBatches([...Array(20).keys()], work)).rejects.toThrow('quota');
  expect(ended).toEqual([0, 1, 2, 4, 5, 6]);
});
