import { describe, expect, it } from 'vitest';
import { scratchFile } from '../../test/scratch-file.js';
import { UsageError } from '../support/errors.js';
import { flag } from './flag.js';
import { Settings } from './settings.js';

const flags = {
  config: flag.string('', ''),
  name: flag.string('none', ''),
  'leader-elect': flag.boolean(true, ''),
  v: flag.integer(0, '', { min: 0 }),
  controllers: flag.list(['*'], ''),
  tags: flag.map(''),
};
const read = (...args: string[]) => new Settings(args, flags).of(flags);

describe('--config', () => {
  const withFile = (text: string, ...args: string[]) =>
    read(`--config=${scratchFile(text, 'flags.yaml')}`, ...args);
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

  it.each<[string, object]>([
    ['# nothing\n', { name: 'none' }],
    ['--name: " a "', { name: 'a' }],
    ['name:', { name: '' }],
    ['? name', { name: '' }],
    ['name: no\nleader-elect: Off', { name: 'no', 'leader-elect': false }],
    ['leader-elect: yes', { 'leader-elect': true }],
    ['leader-elect: on', { 'leader-elect': true }],
    ['name: &it a\ncontrollers: [*it]', { controllers: ['a'] }],
  ])('reads %j', (text, values) => {
    expect(withFile(text)).toMatchObject(values);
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
    ['name: {a: b}\n', 'flags.yaml:1: name: expected one value'],
    ['controllers: [a, [b]]\n', 'flags.yaml:1: controllers: its values cannot be nested'],
    ['tags: {[a]: b}\n', 'flags.yaml:1: not valid YAML (a key that is not text)'],
    ['config: other.yaml\n', 'flags.yaml:1: config: it belongs on the command line'],
    ['name: [a]\n', 'flags.yaml:1: name: expected one value'],
    ['tags: {a: {b: c}}\n', 'flags.yaml:1: tags: its values cannot be nested'],
    ['name: a\n---\nv: 1\n', 'flags.yaml:2: a second document'],
    ['name:\u00a0a\nv: 1\n', 'flags.yaml:1: not valid YAML (a no-break space)'],
    ['- name\n', 'flags.yaml:1: expected "key: value" lines'],
    [`name: ${'x'.repeat(5_000_000)}`, 'larger than 4 MiB'],
  ])('refuses a bad file, naming the cause (%#)', (text, message) => {
    expect(() => withFile(text)).toThrow(UsageError);
    expect(() => withFile(text)).toThrow(message);
  });
});
