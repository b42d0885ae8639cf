import { describe, expect, it } from 'vitest';
import { isEqual, isEquivalent } from './compare.js';

describe('JSON', () => {
  it('counts empty as absent only when asked', () => {
    expect([
      isEquivalent({ a: [], b: {}, c: null }, {}),
      isEqual({ a: [] }, {}),
      isEquivalent({ a: 0 }, {}),
    ]).toEqual([true, false, false]);
  });
});
