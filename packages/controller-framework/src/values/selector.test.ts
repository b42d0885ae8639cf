import { expect, it } from 'vitest';
import {
  formatFieldSelector,
  formatSelector,
  type LabelSelector,
  matchesSelector,
  parseSelector,
} from './selector.js';

const labels = { app: 'web', size: '50', empty: '', hex: '0x10' };
const term = (key: string, operator: string, ...values: string[]) => ({
  matchExpressions: [{ key, operator, values }],
});

it.each([
  ['', true],
  [' ', true],
  ['app', true],
  ['!app', false],
  ['app=web', true],
  ['app=db', false],
  ['app==db', false],
  ['app != web', false],
  ['app!=db', true],
  ['empty=', true],
  ['tier=', false],
  ['app in (db, web),!tier', true],
  ['app  notin\t(db, web)', false],
  ['tier notin (a)', true],
  ['size>49,size<51', true],
  ['size>50', false],
  ['size<50', false],
  ['size>-1', true],
  ['hex>1', false],
  ['tier<1', false],
  ['constructor', false],
  ['!toString', true],
])('%j matches: %s', (text, matches) => {
  const selector = parseSelector(text);
  expect(matchesSelector(selector, labels)).toBe(matches);
  expect(matchesSelector(parseSelector(formatSelector(selector)), labels)).toBe(matches);
});

it.each<[LabelSelector, boolean]>([
  [{}, true],
  [{ matchLabels: { app: 'web', size: '50' } }, true],
  [{ matchLabels: { app: 'web', tier: '' } }, false],
  [{ matchLabels: { app: 'web' }, ...term('tier', 'Exists') }, false],
  [
    {
      matchExpressions: [...term('app', 'Exists').matchExpressions, { key: 'app', operator: 'In' }],
    },
    false,
  ],
  [term('app', 'Like', 'web'), false],
])('the object %j matches: %s', (selector, matches) => {
  expect(matchesSelector(selector, labels)).toBe(matches);
});

it.each(['a=b,', 'a in b', '=b', 'a b'])('refuses %j', (text) => {
  expect(() => parseSelector(text)).toThrow('is not a label selector');
});

it.each<[LabelSelector, string]>([
  [{}, ''],
  [{ matchLabels: { c: '1', a: '2' }, ...term('b', 'In', 'y', 'x') }, 'a=2,b in (x,y),c=1'],
  [{ matchExpressions: [{ key: 'example.com/a', operator: 'DoesNotExist' }] }, '!example.com/a'],
])('writes %j as %j', (selector, text) => {
  expect(formatSelector(selector)).toBe(text);
});

it.each<[LabelSelector, string]>([
  [{ matchLabels: { app: 'web,tier=db' } }, 'is not a label key or value'],
  [{ matchLabels: { '!app': 'web' } }, 'is not a label key or value'],
  [term('app', 'In', 'a),b in (c'), 'is not a label key or value'],
  [term('a,b', 'Exists'), 'is not a label key or value'],
  [term('', 'In', 'a'), 'is not a selector term'],
  [term('app', 'Like'), '"app Like" is not a selector term'],
])('refuses to write %j', (selector, message) => {
  expect(() => formatSelector(selector)).toThrow(message);
});

it("escapes a field's value, so that it cannot add a term", () => {
  expect(formatFieldSelector({ 'metadata.name': 'a,b=c\\', type: '' })).toBe(
    String.raw`metadata.name=a\,b\=c\\,type=`,
  );
});

it('matches against a long list of values', () => {
  const values = Array.from({ length: 100 }, (_, at) => `v${at}`);
  const verdicts = ['In', 'NotIn'].flatMap((operator) =>
    ['v99', 'v100'].map((a) =>
      matchesSelector({ matchExpressions: [{ key: 'a', operator, values }] }, { a }),
    ),
  );
  expect(verdicts).toEqual([true, false, false, true]);
});

it.each([
  ['9223372036854775807', true],
  ['9223372036854775806', false],
  ['9223372036854775808', false],
])('whether the label %s is an int64 above the last but one: %s', (a, matches) => {
  const matchExpressions = [{ key: 'a', operator: 'Gt', values: ['9223372036854775806'] }];
  expect(matchesSelector({ matchExpressions }, { a })).toBe(matches);
});
