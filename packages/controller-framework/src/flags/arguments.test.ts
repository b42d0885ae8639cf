import { describe, expect, it } from 'vitest';
import { UsageError } from '../support/errors.js';
import { flag } from './flag.js';
import { Settings } from './settings.js';

const flags = {
  name: flag.string('none', ''),
  'leader-elect': flag.boolean(true, ''),
  v: { ...flag.integer(0, '', { min: 0 }), short: 'v' },
  vmodule: flag.string('', ''),
  'no-resync': flag.boolean(false, ''),
  'log.file': flag.string('', ''),
  period: flag.duration('1s', ''),
  controllers: flag.list(['*'], ''),
  tags: flag.map(''),
};
const read = (...args: string[]) => new Settings(args, flags).of(flags);

describe('the command line', () => {
  it.each<[string[], object]>([
    [[], { name: 'none', 'leader-elect': true, period: 1000, controllers: ['*'] }],
    [['--leader-elect=False'], { 'leader-elect': false }],
    [['--leader-elect=0', '--leader_elect'], { 'leader-elect': true }],
    [['-v2'], { v: 2 }],
    [['-v=2'], { v: 2 }],
    [['--name', 'a\nb', '--tags=c=d\ne'], { name: 'a\nb', tags: { c: 'd\ne' } }],
    [['--NAME', '1e3'], { name: '1e3' }],
    [['--no-resync', '--log.file=a'], { 'no-resync': true, 'log.file': 'a' }],
    [['-v', '010'], { v: 8 }],
    [['--v=0x10'], { v: 16 }],
    [['--period', '1m30s'], { period: 90_000 }],
    [['--controllers', '-a,*', '--controllers=b'], { controllers: ['-a', '*', 'b'] }],
    [['--name='], { name: '' }],
    [['--name', '--v'], { name: '--v', v: 0 }],
    [['--name="007"'], { name: '"007"' }],
    [['--name=a', '--name=a', '--name=b=c'], { name: 'b=c' }],
    [['--tags=a=b=c,d='], { tags: { a: 'b=c', d: '' } }],
  ])('reads %j', (args, values) => {
    expect(read(...args)).toMatchObject(values);
  });

  it.each([
    ['--leader-elect=yes', '--leader-elect: "yes" is neither true nor false'],
    ['--v=1.5', '--v: "1.5" is not a whole number'],
    ['--v=-1', '--v: -1 is below the minimum, 0'],
    ['--period=5', '--period: "5" is not a duration'],
    ['--name', '--name needs a value'],
    ['--nmae=x', 'unknown flag "--nmae"; did you mean --name?'],
    ['-name=x', 'unknown flag "-name"; did you mean --name?'],
    ['-x', 'unknown flag "-x"'],
    ['-vmodule=x', 'unknown flag "-vmodule"; did you mean --vmodule?'],
    ['--constructor', 'unknown flag "--constructor"'],
  ])('refuses %s', (arg, message) => {
    expect(() => read(arg)).toThrow(UsageError);
    expect(() => read(arg)).toThrow(message);
  });

  it('leaves the word after a boolean, and all after --, as operands', () => {
    const args = ['--leader-elect', 'false', '-', 'a-b', '0x10', '--', '--v'];
    expect(new Settings(args, flags).operands).toEqual(['false', '-', 'a-b', '0x10', '--v']);
  });
});
