import { describe, expect, test } from 'vitest';
import * as ours from './errors.js';

type Classes = Record<string, new (message: string) => Error>;

const ANOTHER_COPY = './errors.js?another-copy';
const copy = (await import(ANOTHER_COPY)) as Classes;
// As a minifier would.
for (const Class of Object.values(copy)) Object.defineProperty(Class, 'name', { value: 'e' });

const named = (name: string, Base: Classes[string]) =>
  Object.defineProperty(class extends Base {}, 'name', { value: name });

/** Version 0.1.0 has these classes and no marks. */
function released(rename = (name: string) => name): Classes {
  const CloudError = named(rename('CloudError'), Error);
  const kinds = Object.keys(ours).map((kind) => [kind, named(rename(kind), CloudError)] as const);
  return { ...Object.fromEntries(kinds), CloudError };
}

const kindsOf = (value: unknown) =>
  Object.entries(ours).flatMap(([kind, Class]) => (value instanceof Class ? kind : []));

describe.each([
  ['this copy', ours as unknown as Classes],
  ['another copy', copy],
  ['the first release', released()],
  ['the first release in a bundle', released((name) => `_${name}12`)],
])('an error of %s', (_, classes) => {
  test.each(Object.keys(ours))('is known as a %s, and as no other kind', (kind) => {
    const expected = new Set(['CloudError', kind]);
    expect(new Set(kindsOf(new classes[kind]!('')))).toEqual(expected);
    expect(new Set(kindsOf(new (named('Own', classes[kind]!))('')))).toEqual(expected);
  });
});

test('the other copy has classes of its own', () => {
  expect(copy.CloudError).not.toBe(ours.CloudError);
});

test.each([
  null,
  'InvalidRequestError',
  { name: 'InvalidRequestError' },
  Object.assign(new Error(), { name: 'InstanceNotFoundError' }),
  new (named('InvalidRequestError', named('OAuthError', Error)))(''),
  new (named('Cloud2Error', Error))(''),
  new (named('Cloud_Error', Error))(''),
])("%s is no provider's error", (value) => {
  expect(kindsOf(value)).toEqual([]);
});

test("a provider's subclass has only its own instances", () => {
  class Quota extends ours.RetryLaterError {}
  expect(new Quota('', 1)).toBeInstanceOf(Quota);
  expect(new ours.RetryLaterError('', 1)).not.toBeInstanceOf(Quota);
  expect(new (named('Quota', ours.CloudError))('')).not.toBeInstanceOf(Quota);
});

test('the mark is the one that every other version looks for', () => {
  const mark = Symbol.for('@outtree/cloud-provider-api/error-kind');
  expect(Reflect.get(ours.RetryLaterError.prototype, mark)).toBe('RetryLaterError');
});
