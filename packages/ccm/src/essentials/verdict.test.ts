import type { Finding } from '@outtree/cloud-provider-api';
import { expect, it } from 'vitest';
import { afterNoAnswer, allowsChanges, isOpen, NO_VERDICT, verdictOn } from './verdict.js';

const on = (...statuses: Finding['status'][]) =>
  verdictOn(statuses.map((status) => ({ check: 'a', status, message: 'b' })));

it.each([
  ['no check', NO_VERDICT, 'unknown', false, true, false],
  ['no findings', on(), 'passed', true, false, true],
  ['a warning', on('ok', 'warning'), 'passed', true, false, true],
  ['no evidence', on('ok', 'unchecked'), 'provisional', true, true, true],
  ['an error', on('ok', 'unchecked', 'error'), 'failed', false, false, false],
  ['no answer ever', afterNoAnswer(NO_VERDICT, 'x'), 'unknown', false, true, false],
  ['no answer after a pass', afterNoAnswer(on('ok'), 'x'), 'passed', true, false, false],
  ['no answer after an error', afterNoAnswer(on('error'), 'x'), 'failed', false, false, false],
])('the verdict after %s', (_, verdict, ...expected) => {
  const { standing, problem } = verdict;
  expect([standing, allowsChanges(verdict), isOpen(verdict), !problem]).toEqual(expected);
});

it('gives each error with its remedy, also while no answer comes', () => {
  const failed = verdictOn([
    { check: 'a', status: 'error', message: 'b', remedy: 'c' },
    { check: 'd', status: 'error', message: 'e' },
  ]);
  expect(afterNoAnswer(failed, 'throttled').problem).toBe('a: b; c. d: e');
  expect(afterNoAnswer(on('ok'), 'throttled').problem).toContain('throttled');
});
