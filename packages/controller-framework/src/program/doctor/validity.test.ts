import { expect, test } from 'vitest';
import { checkValidity } from './validity.js';

const day = (number: number) => number * 86_400_000;
const subject = { check: 'CA', what: 'it', remedy: 'renew it' };

test.each([
  [-300, 31, 'ok', 'it is valid until 1970-02-01'],
  [-336, 29, 'warning', 'it expires soon, on 1970-01-30'],
  [-1, 1, 'ok', 'it is valid until 1970-01-02'],
  [-10, 1, 'warning', 'it expires soon, on 1970-01-02'],
  [-300, -1, 'error', 'it expired on 1969-12-31'],
  [1, 300, 'error', 'it is not valid before 1970-01-02T00:00:00.000Z'],
])('a certificate from day %i to day %i is %s', (from, to, status, message) => {
  const [validFrom = '', validTo = ''] = [from, to].map((at) => new Date(day(at)).toUTCString());
  expect(checkValidity(subject, { validFrom, validTo }, 0)).toMatchObject({ status, message });
});
