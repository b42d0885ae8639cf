import { expect, it } from 'vitest';
import { renewing } from './credentials.js';

/** Each load gives the next outcome, which is fresh for 10 s. */
function tokens(...outcomes: (string | Error)[]) {
  const state = { now: 0, failures: [] as unknown[] };
  const load = () => {
    const value = outcomes.shift()!;
    return value instanceof Error
      ? Promise.reject(value)
      : Promise.resolve({ value, freshForMs: 10_000 });
  };
  const renewed = renewing(
    () => state.now,
    load,
    (error) => state.failures.push(error),
  );
  const at = (now: number) => {
    state.now = now;
    return renewed.current();
  };
  return { at, renewed, failures: state.failures };
}

it('keeps a value while it is fresh, and loads once for all who wait', async () => {
  const { at } = tokens('a', 'b');
  expect(await Promise.all([at(0), at(0)])).toEqual(['a', 'a']);
  expect([await at(9999), await at(10_000)]).toEqual(['a', 'b']);
});

it('loads again when the current value is refused, but not for an older one', async () => {
  const { at, renewed } = tokens('a', 'b', 'c');
  renewed.reject('none yet');
  renewed.reject(await at(0));
  expect(await at(1)).toBe('b');
  renewed.reject('a');
  expect(await at(2)).toBe('b');
});

it('falls back on the last value for two seconds at a time, unless that was refused', async () => {
  const broken = new Error('half written');
  const { at, renewed, failures } = tokens('a', broken, 'b', broken);
  const seen = [await at(0), await at(10_000), await at(11_999), await at(12_000)];
  expect([seen, failures]).toEqual([['a', 'a', 'a', 'b'], [broken]]);
  renewed.reject('b');
  await expect(at(12_001)).rejects.toBe(broken);
});
