import { expect, test } from 'vitest';
import { context, service } from '../../test/samples.js';
import { namedGroups, soleGroups, waitBeforeRetry, yetToAppear } from './teardown-rules.js';

test.each([
  [0, 5000],
  [1, 10_000],
  [6, 300_000],
])('after %i waits for AWS, the next is %i ms', (waits, ms) => {
  expect(waitBeforeRetry(waits)).toBe(ms);
});

test('the groups that annotations or the cloud config name are kept', () => {
  const named = service({ 'security-groups': 'sg-1,sg-2', 'extra-security-groups': 'sg-3' });
  expect(namedGroups(named, context('ElbSecurityGroup=sg-4'))).toEqual([
    'sg-1',
    'sg-2',
    'sg-3',
    'sg-4',
  ]);
});

test.each([
  [29_999, ['a1']],
  [30_000, []],
])('what is unlisted %i ms after its creation holds up the teardown: %j', (ageMs, names) => {
  expect(yetToAppear(new Map([['a1', 5000]]), 5000 + ageMs)).toEqual(names);
});

test.each([
  ['one group', { groupIds: ['sg-1'] }, ['sg-1']],
  ['two groups', { groupIds: ['sg-1', 'sg-2'] }, []],
  ['no instance', undefined, []],
])('the untagged node groups of a backend with %s', (_, instance, ids) => {
  expect(soleGroups([instance as never])).toEqual(new Set(ids));
});
