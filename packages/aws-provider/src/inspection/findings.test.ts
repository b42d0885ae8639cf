import { expect, test } from 'vitest';
import { failure, fromMessage, orOk, unchecked, warning } from './findings.js';

test.each([
  ['cause; remedy', warning, { status: 'warning', message: 'cause', remedy: 'remedy' }],
  ['one; two; remedy', failure, { status: 'error', message: 'one; two', remedy: 'remedy' }],
  ['cause;alone', failure, { status: 'error', message: 'cause;alone', remedy: 'usual' }],
])('splits %j into a cause and a remedy', (text, verdict, expected) => {
  expect(fromMessage(verdict, text, 'usual')).toEqual(expected);
});

test('is ok only with nothing else to say', () => {
  expect(orOk([], 'fine')).toEqual([{ status: 'ok', message: 'fine' }]);
  expect(orOk([unchecked('denied')], 'fine')).toEqual([{ status: 'unchecked', message: 'denied' }]);
});
