import { expect, test } from 'vitest';
import { AwsError, hasCode, ignoring, isDenied, messageOf } from './errors.js';

const failure = (fields: object) =>
  new AwsError('CreateTags', Object.assign(new Error('no'), fields));
const status = (httpStatusCode: number) => ({ $metadata: { httpStatusCode } });

test.each([
  { name: 'Class', code: 'other', Code: 'other', Error: { Code: 'Wanted' } },
  { name: 'Class', code: 'other', Code: 'Wanted' },
  { name: 'Class', code: 'Wanted' },
  { name: 'Wanted' },
])('finds the code in %j', (fields) => {
  expect(failure(fields)).toMatchObject({ name: 'AwsError', code: 'Wanted' });
});

test.each([
  [{ name: 'RequestLimitExceeded', ...status(503) }, true, true],
  [{ name: 'Throttling', ...status(400) }, true, false],
  [{ name: 'ThrottlingException' }, true, false],
  [{ name: 'TooManyRequestsException' }, true, false],
  [status(429), true, false],
  [status(499), false, false],
  [status(500), false, true],
  [{ name: 'TimeoutError' }, false, true],
  [{ code: 'ECONNRESET' }, false, true],
  [{ code: 'EAI_AGAIN' }, false, true],
  [{ $metadata: { clockSkewCorrected: true } }, false, true],
  [{ name: 'EC2Error' }, false, false],
  [{ name: 'TooManyTags' }, false, false],
])('%j is throttled: %s, and transient: %s', (fields, throttled, transient) => {
  expect(failure(fields)).toMatchObject({ throttled, transient });
});

test('keeps neither the encoded message nor the request', () => {
  const message = 'Not allowed.  Encoded authorization failure message: abc\ndef';
  const error = failure({ name: 'UnauthorizedOperation', message });
  expect(error.message).toBe('CreateTags failed: UnauthorizedOperation: Not allowed.');
  expect(error.cause).toBeUndefined();
});

test.each([
  ['UnauthorizedOperation', true],
  ['AccessDenied', true],
  ['AccessDeniedException', true],
  ['AuthFailure', false],
])('%s is a denial: %s', (name, denied) => {
  expect(isDenied(failure({ name }))).toBe(denied);
});

test("matches codes, and only those of AWS's errors", () => {
  const lookalike = Object.assign(new Error('no'), { code: 'AccessDenied' });
  expect([isDenied(lookalike), hasCode(lookalike, 'AccessDenied')]).toEqual([false, false]);
  expect(() => ignoring('A', 'B')(failure({ name: 'B' }))).not.toThrow();
  expect(() => ignoring('A', 'B')(failure({ name: 'C' }))).toThrow(AwsError);
});

test.each([new Error('text'), 'text'])('gives the message of %o', (error) => {
  expect(messageOf(error)).toBe('text');
});
