import { expect, it } from 'vitest';
import { curvesFlag } from './curves.js';

it.each([
  [[''], undefined],
  [['29'], 'X25519'],
  [['23, 24', '23'], 'P-256:P-384'],
])('reads %j as %j', (texts, list) => {
  expect(curvesFlag.parse(texts)).toBe(list);
});

it('keeps the curves that every Node.js has beside one that only some have', () => {
  expect(curvesFlag.parse(['4588,29'])).toMatch(/^(X25519MLKEM768:)?X25519$/);
});

it.each(['X25519', '30', 'constructor'])('refuses %j', (text) => {
  expect(() => curvesFlag.parse([text])).toThrow('is not one of 23, 24, 25, 29');
});
