import { expect, it } from 'vitest';
import { featureGatesFlag } from './gates.js';

const flag = featureGatesFlag({
  Trial: { stage: 'alpha', default: false },
  Usual: { stage: 'beta', default: true },
  Done: { stage: 'stable', default: true, locked: true },
});

it.each([
  ['', 'Usual Done'],
  ['trial=true,:Usual=false', 'Trial Done'],
  ['kube:Trial=true,Done=true', 'Trial Usual Done'],
  ['Trial=true,Trial=false', 'Usual Done'],
  ['AllAlpha=true', 'Trial Usual Done'],
  ['AllBeta=false', 'Done'],
  ['Usual=true,AllBeta=false', 'Usual Done'],
])('under %j enables %s', (text, enabled) => {
  const gates = flag.parse([text]);
  expect(
    Object.keys(gates.table)
      .filter((name) => gates.enabled(name))
      .join(' '),
  ).toBe(enabled);
});

it.each([
  ['Trail=true', 'did you mean Trial?'],
  ['other:Trial=true', 'unknown gate "other:Trial"'],
  ['Done=false', 'Done is locked to true'],
  ['Trial', 'is not key=value'],
  ['Trial=on', 'is neither true nor false'],
])('refuses %s', (text, message) => {
  expect(() => flag.parse([text])).toThrow(message);
});

it('refuses a question about a gate that the program lacks', () => {
  expect(() => flag.default.enabled('Other')).toThrow("not in this program's table");
});

it.each([
  ['Trial=true,Usual=false', [], ['Trial', 'Usual']],
  ['Trial=true,Usual=false', ['Trial'], ['Usual']],
  ['Trial=false,AllBeta=false', [], []],
])('under %s, once asked about %j, has not heeded %j', (text, asked, unheeded) => {
  const gates = flag.parse([text]);
  for (const name of asked) gates.enabled(name);
  expect(gates.unheeded).toEqual(unheeded);
});
