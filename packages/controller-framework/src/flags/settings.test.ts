import { expect, it } from 'vitest';
import { flag } from './flag.js';
import { mergeFlags, Settings } from './settings.js';

const flags = {
  master: flag.string('', ''),
  profiling: flag.boolean(false, ''),
  period: flag.duration('1s', ''),
  controllers: flag.list(['*'], ''),
  tags: flag.map(''),
};

it('tells a flag that was given its default from one that was not given', () => {
  const settings = new Settings(['--period=1s'], flags);
  expect([settings.isGiven('period'), settings.isGiven('master')]).toEqual([true, false]);
});

it.each<[string, object]>([
  ['--', { master: '', profiling: 'false', period: '1s', controllers: '*', tags: '' }],
  ['--period=1m --period=2m --period=90s --profiling', { period: '90s', profiling: 'true' }],
  [
    '--controllers=a --controllers=b --tags=a=1 --tags=b=2',
    { controllers: 'a,b', tags: 'a=1,b=2' },
  ],
  ['--master=https://me:p@ss@api/a@b', { master: 'https://api/a@b' }],
])('shows the values under %s as typed, with no password', (line, texts) => {
  expect(new Settings(line.split(' '), flags).asTyped()).toMatchObject(texts);
});

it('merges sets that share a flag, but not two flags of one name', () => {
  const { master, period } = flags;
  expect(mergeFlags([{ master }, { master, period }])).toEqual({ master, period });
  expect(() => mergeFlags([{ master }, { master: { ...master } }])).toThrow(
    '--master is defined twice',
  );
});
