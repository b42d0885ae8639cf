import { expect, test } from 'vitest';
import { service, type Spec, type Suffixes } from '../../test/samples.js';
import { Dormant, dormantWarning, type LateSetting } from './dormant.js';

test.each<[LateSetting, Suffixes, Spec, boolean]>([
  ['attributes', { attributes: 'a=1', scheme: 'x' }, {}, true],
  ['attributes', { attributes: 'a=2' }, {}, false],
  ['attributes', {}, {}, false],
  [
    'attributes',
    { attributes: 'a=1', 'allow-replacement': 'true' },
    { ipFamilies: ['IPv6'] },
    true,
  ],
  ['scheme', { 'allow-replacement': 'true' }, {}, false],
  ['ip-address-type', {}, {}, true],
  ['ip-address-type', {}, { ipFamilies: ['IPv4', 'IPv6'] }, false],
])(
  '%s is dormant after an edit to %j and %j that is then undone: %s',
  (setting, suffixes, spec, expected) => {
    const dormant = new Dormant();
    const first = service({ attributes: 'a=1' });
    for (const each of [first, service(suffixes, spec), first]) dormant.note(each);
    expect(dormant.has(setting)).toBe(expected);
  },
);

test('a setting that is woken stays so', () => {
  const dormant = new Dormant();
  dormant.note(service());
  dormant.wake(['scheme']);
  dormant.note(service());
  expect([dormant.has('scheme'), dormant.has('attributes')]).toEqual([false, true]);
  dormant.wake();
  expect(dormant.has('attributes')).toBe(false);
});

test.each<[LateSetting, string, string]>([
  ['attributes', 'SettingNotAdopted', 'attributes is not applied'],
  ['ip-address-type', 'SettingNotAdopted', 'spec.ipFamilies'],
  ['healthcheck-timeout', 'HealthCheckTimeoutNotChanged', 'ApplyIgnoredSettings'],
])('%s is reported as %s', (setting, reason, words) => {
  expect(dormantWarning(setting)).toEqual({
    reason,
    message: expect.stringContaining(words) as string,
  });
});
