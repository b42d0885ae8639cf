import { expect, it } from 'vitest';
import {
  ApiError,
  ConnectionError,
  ignoring,
  isAlreadyExists,
  isConflict,
  isForbidden,
  isInvalid,
  isNamespaceGone,
  isNotFound,
  isOutage,
  isOutcomeUnknown,
  TransportError,
} from './errors.js';

const TESTS = [
  isAlreadyExists,
  isConflict,
  isForbidden,
  isInvalid,
  isNamespaceGone,
  isNotFound,
  isOutage,
  isOutcomeUnknown,
];
const refusal = (code: number, reason: string, details?: object) =>
  ApiError.fromResponse(code, JSON.stringify({ kind: 'Status', reason, details }));
const causes = (...reasons: string[]) => ({ causes: reasons.map((reason) => ({ reason })) });

it.each([
  ['a missing object', refusal(404, 'NotFound', { name: 'a', kind: 'pods' }), [isNotFound]],
  ['a missing API', refusal(404, 'NotFound', {}), []],
  ['a 404 with no details', refusal(404, 'NotFound'), []],
  ["a proxy's 404", ApiError.fromResponse(404, 'not found'), []],
  [
    'a missing namespace',
    refusal(404, 'NotFound', { name: 'a', kind: 'namespaces' }),
    [isNamespaceGone, isNotFound],
  ],
  [
    'a terminating namespace',
    refusal(403, 'Forbidden', causes('Other', 'NamespaceTerminating')),
    [isForbidden, isNamespaceGone],
  ],
  [
    'a forbidden namespace',
    refusal(403, 'Forbidden', { name: 'a', kind: 'namespaces' }),
    [isForbidden],
  ],
  ['a taken name', refusal(409, 'AlreadyExists'), [isAlreadyExists]],
  ['a stale version', refusal(409, 'Conflict'), [isConflict]],
  ['a bad field', refusal(422, 'Invalid', causes('FieldValueInvalid')), [isInvalid]],
  ['throttling', refusal(429, 'TooManyRequests'), []],
  ['a fault of the server', refusal(500, 'InternalError'), [isOutcomeUnknown]],
  ['a cut connection', new TransportError('reset'), [isOutcomeUnknown]],
  ["another library's error", { code: 500, status: { reason: 'Conflict' } }, []],
])('classifies %s', (_, error, passed) => {
  expect(TESTS.filter((test) => test(error))).toEqual(passed);
});

it.each([
  ['{"kind":"Status","message":"no room"}', 'no room'],
  ['{"kind":"Status"}', 'the API server answered 503'],
  ['{"message":"a"}', 'the API server answered 503: {"message":"a"}'],
  ['null', 'the API server answered 503: null'],
  [` ${'x'.repeat(300)}`, `the API server answered 503: ${'x'.repeat(200)}`],
])('takes the message from an answer (%#)', (body, message) => {
  expect(ApiError.fromResponse(503, body)).toMatchObject({ name: 'ApiError', code: 503, message });
});

it('ignores only the errors that it is told to', async () => {
  const outcome = (error: Error) => Promise.reject(error).catch(ignoring(isInvalid, isConflict));
  await expect(outcome(refusal(409, 'Conflict'))).resolves.toBeUndefined();
  await expect(outcome(new TransportError('reset'))).rejects.toHaveProperty(
    'name',
    'TransportError',
  );
});

const failedFor = (cause: unknown) => new TransportError('cannot reach the API server', { cause });

it.each([
  ['no HTTP/2 connection', failedFor(new ConnectionError()), true],
  ['no HTTP/1.1 connection', failedFor({ syscall: 'connect' }), true],
  ['one broken stream', failedFor({ syscall: 'read' }), false],
  ['a damaged reply', failedFor(undefined), false],
  ["another client's failure", new Error('', { cause: new ConnectionError() }), false],
  ["a proxy's 502", ApiError.fromResponse(502, 'Bad Gateway'), true],
  ["a proxy's 403", ApiError.fromResponse(403, 'Forbidden'), false],
  ["the API server's own 503", new ApiError(503, { code: 503 }), false],
])('whether %s is an outage', (_, error, expected) => {
  expect(isOutage(error)).toBe(expected);
});
