import { expect, test } from 'vitest';
import { context, service } from '../../test/samples.js';
import { hasDeletionProtection, namedGroups, soleGroups, yetToAppear } from './teardown-rules.js';

test.each([
  [{ 'deletion_protection.enabled': 'true' }, true],
  [{ 'deletion_protection.enabled': 'false' }, false],
  [{ 'access_logs.s3.enabled': 'true' }, false],
])('an NLB with %j is protected: %s', (attributes, isProtected) => {
  expect(hasDeletionProtection(new Map(Object.entries(attributes)))).toBe(isProtected);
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
