import { expect, it } from 'vitest';
import { Settings } from '../flags/settings.js';
import { electionFlags, readElectionSettings } from './election-flags.js';

const flags = electionFlags('kcm');
const read = (...endings: string[]) =>
  readElectionSettings(
    new Settings(
      endings.map((ending) => `--leader-elect${ending}`),
      flags,
    ),
    flags,
  );
const DEFAULTS = {
  lease: { namespace: 'kube-system', name: 'kcm' },
  leaseMs: 15_000,
  renewDeadlineMs: 10_000,
  retryMs: 2000,
};

it.each([
  [['-resource-lock=leases'], DEFAULTS],
  [['=false', '-lease-duration=1s'], undefined],
  [['-renew-deadline=14.999s'], { ...DEFAULTS, renewDeadlineMs: 14_999 }],
  [['-renew-deadline=2.401s'], { ...DEFAULTS, renewDeadlineMs: 2401 }],
  [
    ['-resource-name=a.b-1', '-resource-namespace=c'],
    { ...DEFAULTS, lease: { namespace: 'c', name: 'a.b-1' } },
  ],
])('reads %j', (endings, settings) => {
  expect(read(...endings)).toEqual(settings);
});

it.each([
  ['-lease-duration=10s', 'must be longer than'],
  ['-lease-duration=999ms', 'below the minimum'],
  ['-renew-deadline=2.4s', 'more than 1.2 times'],
  ['-retry-period=0', 'below the minimum'],
  ['-resource-lock=endpoints', 'is not one of leases'],
  ['-resource-name=Kcm', '"Kcm" is not a valid name'],
  ['-resource-name=kcm-', 'is not a valid name'],
  ['-resource-namespace=', 'namespace: "" is not a valid name'],
])('refuses --leader-elect%s', (ending, message) => {
  expect(() => read(ending)).toThrow(message);
});
