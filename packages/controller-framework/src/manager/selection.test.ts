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
  ['Trail=true', 'did you mean Trial?'],
  ['Done=false', 'Done is locked to true'],
  ['Trial', 'is not key=value'],
])('refuses the gates %s', (text, message) => {
  expect(() => gates.parse([text])).toThrow(message);
});
