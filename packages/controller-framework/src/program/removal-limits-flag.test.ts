import { expect, it } from 'vitest';
import { Settings } from '../flags/settings.js';
import { defineController, skip } from '../manager/controller.js';
import { removalLimitsFlag, removalsOf } from './removal-limits-flag.js';

const setup = () => skip('');
const controllers = [
  defineController({ name: 'a', removals: { OwnerGone: 'Gone.', Expired: 'Old.' }, setup }),
  defineController({ name: 'b', removals: { Expired: 'Older.' }, setup }),
  defineController({ name: 'c', setup }),
];

function read(args: string[], known = controllers) {
  const flags = { limits: removalLimitsFlag(known) };
  return Object.fromEntries(new Settings(args, flags).of(flags).limits);
}

it('lists each reason with its controller', () => {
  expect(removalsOf(controllers)).toEqual([
    { reason: 'OwnerGone', controller: 'a', meaning: 'Gone.' },
    { reason: 'Expired', controller: 'a', meaning: 'Old.' },
    { reason: 'Expired', controller: 'b', meaning: 'Older.' },
  ]);
});

it.each([
  [[], {}],
  [['--limits='], {}],
  [['--limits=OwnerGone=100/10m'], { OwnerGone: { count: 100, periodMs: 600_000 } }],
  [['--limits=ownergone = 0 / 1s'], { OwnerGone: { count: 0, periodMs: 1000 } }],
  [
    ['--limits=OwnerGone=1/1m, Expired=2/1h', '--limits=OwnerGone=3/1m'],
    { OwnerGone: { count: 3, periodMs: 60_000 }, Expired: { count: 2, periodMs: 3_600_000 } },
  ],
])('reads %j', (args, limits) => {
  expect(read(args)).toEqual(limits);
});

it.each([
  ['OwnersGone=1/1m', /"OwnersGone".*OwnerGone/],
  ['Other=1/1m', 'the reasons are: OwnerGone, Expired'],
  ...['100', '-1/1m', '1.5/1m', '1/999ms', '1/1m x', '/1m'].map((text): [string, string] => [
    `Expired=${text}`,
    'is not a count and a period',
  ]),
])('refuses %s', (text, message) => {
  expect(() => read([`--limits=${text}`])).toThrow(message);
});

it('says so when the program removes nothing', () => {
  expect(() => read(['--limits=Any=1/1m'], [])).toThrow('the reasons are: none');
});
