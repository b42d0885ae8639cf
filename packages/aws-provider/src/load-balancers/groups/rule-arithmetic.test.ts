import { expect, test } from 'vitest';
import { group } from '../../../test/samples.js';
import {
  afterChange,
  allTrafficFrom,
  isShutOut,
  makesRoom,
  mtuRule,
  portRule,
  reaches,
} from './rules.js';

const [OFFICE, ANY] = ['10.0.0.0/8', '0.0.0.0/0'];
const web = portRule('TCP', 80, OFFICE);
const span = (fromPort: number, toPort: number) => ({ ...web, fromPort, toPort });

test.each([
  [web, true],
  [allTrafficFrom('sg-1'), true],
  [span(1, 100), true],
  [span(1, 79), false],
  [span(81, 100), false],
  [portRule('UDP', 80, OFFICE), false],
])('%j reaches port 80: %s', (rule, expected) => {
  expect(reaches(rule, web)).toBe(expected);
});

test.each([
  [web, [portRule('TCP', 22, OFFICE), web], false],
  [web, [portRule('TCP', 80, ANY)], false],
  [web, [portRule('TCP', 22, OFFICE), portRule('TCP', 80, 'sg-1')], true],
  [allTrafficFrom('sg-1'), [portRule('TCP', 22, 'sg-1')], false],
  [mtuRule(OFFICE), [], false],
])('%j is shut out by %j: %s', (wanted, rules, expected) => {
  expect(isShutOut(wanted, group('sg-nodes', rules))).toBe(expected);
});

test.each([
  [[OFFICE], [ANY], true],
  [[OFFICE, '::/0'], ['::1/128'], true],
  [[OFFICE], [ANY, ANY], false],
  [[OFFICE], ['::/0'], false],
  [['::/0'], [OFFICE], false],
  [[OFFICE, ANY], [ANY, 'pl-1'], false],
])('revoking %j makes room for %j: %s', (revoke, add, expected) => {
  expect(makesRoom(revoke.map(allTrafficFrom), add.map(allTrafficFrom))).toBe(expected);
});

test('after a change, what was added is certain and what was revoked is gone', () => {
  const [a, b, c] = [allTrafficFrom('a'), allTrafficFrom('b'), allTrafficFrom('c')];
  const change = { add: [b], revoke: [a] };
  const plain = group('sg-1', [a, b, c]);
  expect(afterChange({ ...change, group: plain })).toEqual(group('sg-1', [c, b]));
  expect(afterChange({ ...change, group: { ...plain, certainRules: [a] } }).certainRules).toEqual([
    b,
  ]);
});
