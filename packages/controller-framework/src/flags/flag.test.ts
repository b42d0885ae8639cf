import { describe, expect, it } from 'vitest';
import { Cidr } from '../values/cidr.js';
import { type Flag, flag } from './flag.js';

interface Kind {
  definition: Flag<unknown>;
  /** The type, the default and the default's text. */
  shown: [string, unknown, string];
  /** Spaces part the values of a flag that is repeated, and `·` is a space within one. */
  reads: Record<string, unknown>;
  refuses?: Record<string, string[]>;
}

describe.each<[string, Kind]>([
  [
    'string',
    {
      definition: flag.string('a', ''),
      shown: ['string', 'a', 'a'],
      reads: { 'b c d': 'd', '': '' },
    },
  ],
  [
    'boolean',
    {
      definition: flag.boolean(true, ''),
      shown: ['boolean', true, 'true'],
      reads: { 1: true, T: true, True: true, 0: false, f: false, FALSE: false },
      refuses: { 'neither true nor false': ['', 'yes', '10', '01', 'yes true'] },
    },
  ],
  [
    'integer',
    {
      definition: flag.integer(5, '', { min: -1, max: 1000 }),
      shown: ['int', 5, '5'],
      reads: {
        '-1': -1,
        0: 0,
        '+100': 100,
        '1_000': 1000,
        '0xF0': 240,
        '017': 15,
        '0o17': 15,
        '0b101': 5,
      },
      refuses: {
        'is not a whole number': ['', '08', '1e3', '1.0', 'x1', '9007199254740992'],
        'is below the minimum, -1': ['-2'],
        'is above the maximum, 1000': ['1001'],
      },
    },
  ],
  [
    'number',
    {
      definition: flag.number(0.5, ''),
      shown: ['float', 0.5, '0.5'],
      reads: { 20: 20, '-1.25': -1.25, '.25': 0.25, '1e10': 1e10, '5E-1': 0.5 },
      refuses: { 'is not a number': ['', '.', '1,5', 'x1'] },
    },
  ],
  [
    'duration',
    {
      definition: flag.duration('1m', ''),
      shown: ['duration', 60_000, '1m'],
      reads: { 0: 0, '1m30s': 90_000 },
      refuses: { 'is below the minimum, 0s': ['-1ms'] },
    },
  ],
  [
    'workers',
    {
      definition: flag.workers(5, 'Jobs'),
      shown: ['int', 5, '5'],
      reads: { 1: 1 },
      refuses: { 'is below the minimum, 1': ['0'] },
    },
  ],
  [
    'choice',
    {
      definition: flag.choice('Text', ['Text', 'Json'], ''),
      shown: ['Text|Json', 'Text', 'Text'],
      reads: { JSON: 'Json' },
      refuses: { 'is not one of Text, Json': ['yaml'] },
    },
  ],
  [
    'list',
    {
      definition: flag.list(['a', 'b'], ''),
      shown: ['list', ['a', 'b'], 'a,b'],
      reads: { '': [], 'c,·d, c': ['c', 'd', 'c'] },
    },
  ],
  [
    'map',
    {
      definition: flag.map(''),
      shown: ['key=value,...', {}, ''],
      reads: { 'a=1,b·=·2=3 a=': { a: '', b: '2=3' } },
      refuses: { 'is not key=value': ['a', '=a'] },
    },
  ],
  [
    'cidrs',
    {
      definition: flag.cidrs(''),
      shown: ['cidr[,cidr]', [], ''],
      reads: { '': [], '::/0,10.0.0.0/8': [Cidr.parse('::/0'), Cidr.parse('10.0.0.0/8')] },
      refuses: { 'at most one IPv4': ['10.0.0.0/8,11.0.0.0/8'], 'is not a CIDR': ['10.0.0.0'] },
    },
  ],
  [
    'custom',
    {
      definition: flag.custom('word', 'abc', '', ({ length }) => length),
      shown: ['word', 3, 'abc'],
      reads: { ab: 2 },
    },
  ],
])('flag.%s', (_, { definition, shown, reads, refuses = {} }) => {
  const parse = (line: string) =>
    definition.parse(line.split(' ').map((text) => text.replaceAll('·', ' ')));

  it('has a type and a default', () => {
    expect([definition.type, definition.default, definition.defaultText]).toEqual(shown);
  });

  it.each(Object.entries(reads))('reads %j', (line, value) => {
    expect(parse(line)).toEqual(value);
  });

  for (const [message, lines] of Object.entries(refuses))
    it.each(lines)('refuses %j', (line) => expect(() => parse(line)).toThrow(message));
});

it('shows no default that is zero or false', () => {
  const flags = [flag.boolean(false, ''), flag.integer(0, ''), flag.number(0, '')];
  expect(flags.map(({ defaultText }) => defaultText)).toEqual(['', '', '']);
});

it('gives the help of an ignored flag as the reason', () => {
  expect(flag.ignored(flag.integer(1, 'Why.'))).toMatchObject({ default: 1, noEffect: 'Why.' });
});
