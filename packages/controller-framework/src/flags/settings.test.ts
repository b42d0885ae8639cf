import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { flag } from './flag.js';
import { Settings } from './settings.js';

const flags = {
  config: flag.string('', ''),
  name: flag.string('none', ''),
  'leader-elect': flag.boolean(true, ''),
  v: { ...flag.integer(0, '', { min: 0 }), short: 'v' },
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
    ['--constructor', 'unknown flag "--constructor"'],
  ])('refuses %s', (arg, message) => {
    expect(() => read(arg)).toThrow(message);
  });

  it('leaves the word after a boolean, and all after --, as operands', () => {
    expect(new Settings(['--leader-elect', 'false', '-', '--', '--v'], flags).operands).toEqual([
      'false',
      '-',
      '--v',
    ]);
  });
});

describe('--config', () => {
  const folder = mkdtempSync(join(tmpdir(), 'outtree-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  const withFile = (text: string, ...args: string[]) => {
    writeFileSync(join(folder, 'flags.yaml'), text);
    return read(`--config=${join(folder, 'flags.yaml')}`, ...args);
  };
  const clean = 'name: 1.10\nleader-elect: false\ncontrollers: ["*", -a]\ntags:\n  team: web\n';

  it.each([
    ['clean', clean],
    ['with CRLF and a BOM', `\ufeff${clean.replaceAll('\n', '\r\n')}`],
    [
      'indented, between empty documents',
      `---\n# note\n---\n${clean.replace(/^/gm, '  ').trimEnd()}\n---\n`,
    ],
    ['in other letter case', clean.replace('leader-elect: false', 'Leader_Elect: No')],
  ])('reads a file that is %s', (_how, text) => {
    expect(withFile(text)).toMatchObject({
      name: '1.10',
      'leader-elect': false,
      controllers: ['*', '-a'],
      tags: { team: 'web' },
    });
  });

  it('loses to the command line', () => {
    expect(withFile(clean, '--controllers=b', '--leader-elect')).toMatchObject({
      name: '1.10',
      'leader-elect': true,
      controllers: ['b'],
    });
  });

  it.each([
    ['name: a\nnmae: b\n', 'flags.yaml:2: unknown flag "nmae"; did you mean name?'],
    ['\nv: loud\n', 'flags.yaml:2: v: "loud" is not a whole number'],
    ['name: a\nName: b\n', 'flags.yaml:2: name: it is given twice'],
    ['name: [a]\n', 'flags.yaml:1: name: expected one value'],
    ['tags: {a: {b: c}}\n', 'flags.yaml:1: tags: its values cannot be nested'],
    ['name: a\n---\nv: 1\n', 'flags.yaml:2: a second document'],
    ['name:\u00a0a\nv: 1\n', 'flags.yaml:1: not valid YAML (a no-break space)'],
    ['- name\n', 'flags.yaml:1: expected "key: value" lines'],
    [`name: ${'x'.repeat(5_000_000)}`, 'larger than 4 MiB'],
  ])('refuses a bad file, naming the cause (%#)', (text, message) => {
    expect(() => withFile(text)).toThrow(message);
  });
});
