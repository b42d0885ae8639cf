import { describe, expect, it } from 'vitest';
import { type Controller, skip } from './controller.js';
import { featureGatesFlag } from './gates.js';
import { controllersFlag, reasonToSkip } from './selection.js';

const setup = () => skip('');
const controllers: Controller[] = [
  { name: 'plain', aliases: ['old'], setup },
  { name: 'off', disabledByDefault: true, setup },
  { name: 'gated', gates: ['Trial'], setup },
  { name: 'cloud', cloudOnly: true },
];
const gates = featureGatesFlag({
  Trial: { stage: 'alpha', default: false },
  Done: { stage: 'stable', default: true, locked: true },
});

describe('the controllers that run', () => {
  it.each([
    ['*', '', 'plain'],
    ['*,-old,off', '', 'off'],
    ['-plain,plain,cloud', '', ''],
    ['gated', '', ''],
    ['*', 'kube:Trial=True', 'plain gated'],
    ['gated', 'AllAlpha=true,Done=true', 'gated'],
    ['gated', 'Trial=false,AllAlpha=true', ''],
  ])('under --controllers=%s --feature-gates=%s', (list, given, running) => {
    const selected = controllersFlag(controllers).parse([list]);
    const names = controllers
      .filter((each) => !reasonToSkip(each, selected, gates.parse([given])))
      .map(({ name }) => name);
    expect(names.join(' ')).toBe(running);
  });
});

it.each([
  ['plain', '-old,*', 'turns it off'],
  ['plain', 'off', 'does not name it'],
  ['off', '*', 'off by default'],
  ['gated', '*', '--feature-gates=Trial=true'],
  ['cloud', 'cloud', 'only in a cloud controller manager'],
])('says why %s does not run under --controllers=%s', (name, list, reason) => {
  const controller = controllers.find((each) => each.name === name)!;
  const selected = controllersFlag(controllers).parse([list]);
  expect(reasonToSkip(controller, selected, gates.default)).toContain(reason);
});

describe('--controllers', () => {
  it('selects all by default, and resolves aliases in any letter case', () => {
    const flag = controllersFlag(controllers);
    expect([flag.default, flag.parse(['OLD,-Off'])]).toEqual([['*'], ['plain', '-off']]);
  });

  it.each([
    ['-plane', 'unknown controller "plane"; did you mean plain?'],
    ['-*', 'unknown controller "*"'],
  ])('refuses %s', (list, message) => {
    expect(() => controllersFlag(controllers).parse([list])).toThrow(message);
  });

  it('refuses a program in which two controllers share a name', () => {
    expect(() => controllersFlag([...controllers, { name: 'Old', setup }])).toThrow('used twice');
  });
});
