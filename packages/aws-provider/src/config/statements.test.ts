import { expect, test } from 'vitest';
import { readSections } from './statements.js';

const read = (text: string) => readSections({ path: 'aws.conf', text });

test.each([
  ['[a-1]', 'a-1', undefined],
  ['[  a  ]  # comment', 'a', undefined],
  ['[a];comment', 'a', undefined],
  ['[a  "B ;]"]', 'a', 'B ;]'],
  [String.raw`[a "b\"c"]`, 'a', expect.stringMatching(/^b.+c$/) as unknown],
])('reads the header %s', (text, name, subsection) => {
  expect(read(text)).toEqual([{ line: 1, name, subsection, assignments: [] }]);
});

test.each([
  ['a" ;#"b', 'a ;#b'],
  ['" a "', ' a '],
  [String.raw`"a\\b\"c\td\ne"`, 'a\\b"c\td\ne'],
  [String.raw`a\"b`, 'a"b'],
  ['a\tb', 'a\tb'],
  ['a\\\nb', 'ab'],
  ['a\\\n b\\ \nc', 'a bc'],
  ['a\\', 'a'],
  ['a ; "b\\', 'a'],
  ['; a', ''],
  ['a=b', 'a=b'],
  ['null', 'null'],
  ['007', '007'],
])('reads the value %j', (written, value) => {
  expect(read(`[a]\nkey = ${written}`)[0]!.assignments).toEqual([{ line: 2, key: 'key', value }]);
});

test('counts lines however they end', () => {
  expect(read('# a\r\n[a]\rb=\\\n\nc-2  ; d')).toEqual([
    {
      line: 2,
      name: 'a',
      assignments: [
        { line: 3, key: 'b', value: '' },
        { line: 5, key: 'c-2' },
      ],
    },
  ]);
});

test.each([
  ['VPC=a', '1: VPC is in no section'],
  ['[Global', '1: expected [Section]'],
  ['[a.b]', '1: expected [Section]'],
  ['[[a]', '1: expected [Section]'],
  ['[a] b', '1: expected [Section]'],
  ['[ServiceOverride ""]', '1: expected [Section]'],
  ['[Global]\n\nrole_arn=a', '3: expected Key = value'],
  ['[Global]\nVPC a', '2: expected Key = value'],
  ['[Global]\nVPC="a', '2: the value of VPC has an unclosed quote'],
  ['[Global]\nVPC=a\\b', '2: the value of VPC has an unclosed quote or a stray backslash'],
  ['[\0G\0', '1: this is not UTF-8'],
])('refuses %j', (text, message) => {
  expect(() => read(text)).toThrow(`aws.conf:${message}`);
});

test('reads up to 256 KiB', () => {
  const full = '#'.repeat(256 * 1024);
  expect(read(full)).toEqual([]);
  expect(() => read(`${full}#`)).toThrow('aws.conf: a cloud config may have at most 256 KiB');
});
