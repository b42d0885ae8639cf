import { describe, expect, it } from 'vitest';
import { choose, filesOf } from './choose.js';
import { CRITICAL, DECISIONS } from './decisions.js';
import { isProse, plant } from './mutants.js';
import { failures } from './report.js';

describe('the list of decision modules', () => {
  it('names files that exist, and no tests', () => {
    const files = [...filesOf(DECISIONS), ...filesOf(CRITICAL)];
    expect(files.filter((file) => file.includes('.test.'))).toEqual([]);
  });

  it('is refused once a file has moved', () => {
    expect(() => filesOf({ 'kcm/src': ['moved'] })).toThrow('packages/kcm/src/moved.ts');
  });
});

describe('choosing modules', () => {
  const modules = ['/r/job/a.ts', '/r/job/b.ts', '/r/jobs/c.ts'];

  it.each([
    ['all by default', [], modules],
    ['a file', ['job/b.ts'], ['/r/job/b.ts']],
    ['a folder, and each file once', ['./job/', 'job/a.ts'], ['/r/job/a.ts', '/r/job/b.ts']],
  ])('takes %s', (_, paths, chosen) => {
    expect(choose(modules, paths, '/r')).toEqual(chosen);
  });

  it('names a path that holds none', () => {
    expect(() => choose(modules, ['job', 'job/x.ts'], '/r')).toThrow(/^job\/x.ts is not/);
  });
});

describe('exemptions', () => {
  it.each([
    ["'Nothing is left'", true],
    ['`${count} of ${all}`', true],
    ["'client auth'", false],
    ["'system:nodes'", false],
    ['`${group} ${kind} ${name}`', false],
    ["`${names.join(' and then ')}`", false],
  ])('%s is prose: %s', (literal, expected) => {
    expect(isProse(literal)).toBe(expected);
  });

  it.each([
    ['a token', "f('token');", undefined],
    ['a message', "f('It went wrong');", 'wording'],
    ['a comment with a reason', "// Stryker disable next-line all: unused\nf('a');", 'equivalent'],
    ['a comment without one', "// Stryker disable next-line all\nf('a');", undefined],
  ])('%s', async (_, source, exemption) => {
    const { mutants } = await plant(new Map([['a.ts', source]]));
    expect(mutants.map((mutant) => mutant.exemption)).toEqual([exemption]);
  });
});

it.each([
  ['passes at 85%', 85, [], []],
  ['fails at 84%', 84, [], [expect.stringContaining('85%')]],
  ['fails for one critical survivor', 99, ['a.ts'], [expect.stringContaining('critical')]],
  ['passes with no critical survivor', 100, ['a.ts'], []],
])('a run %s', (_, caught, critical, expected) => {
  const ids = Array.from({ length: 100 }, (_, id) => String(id));
  const mutant = { file: 'a.ts', line: 1, mutator: '', original: '', replacement: '' };
  const results = {
    files: ['a.ts'],
    critical: new Set(critical),
    mutants: ids.map((id) => ({ ...mutant, id })),
    caught: new Set(ids.slice(0, caught)),
    coverage: {},
  };
  expect(failures(results)).toEqual(expected);
});
