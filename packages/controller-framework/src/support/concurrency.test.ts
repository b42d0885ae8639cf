import { expect, it } from 'vitest';
import { mapConcurrently, tryEach } from './concurrency.js';
import { HeldChange } from './errors.js';

const [held, failure] = [new HeldChange('held'), new Error('failure')];

it.each([
  [[held, failure], failure],
  [[failure, held], failure],
  [[held, new HeldChange('later')], held],
])('lets no hold hide a failure among %s', async (errors, reported) => {
  const reject = (error: Error) => Promise.reject(error);
  await expect(tryEach(errors, 1, reject)).rejects.toBe(reported);
  await expect(mapConcurrently(errors, 2, reject)).rejects.toBe(reported);
});
