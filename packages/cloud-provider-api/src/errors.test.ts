import { expect, test } from 'vitest';
import * as errors from './errors.js';

test.each(Object.entries(errors))('%s is a CloudError of that name', (name, Class) => {
  const error = new (Class as typeof errors.CloudError)('text');
  expect(error).toBeInstanceOf(errors.CloudError);
  expect(String(error)).toBe(`${name}: text`);
});

test('a RetryLaterError keeps its delay and its cause', () => {
  expect(new errors.RetryLaterError('text', 5, { cause: 'why' })).toMatchObject({
    delayMs: 5,
    cause: 'why',
  });
});
