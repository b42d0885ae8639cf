import { describe, expect, it } from 'vitest';
import { selects } from './expressions.js';

describe('a device selector', () => {
  const device = {
    name: 'gpu',
    attributes: {
      cores: { int: 8 },
      'pci.example/fast': { bool: false },
      firmware: { version: '2.1.0' },
    },
    capacity: { memory: { value: '1Gi' } },
  };

  it.each([
    'device.driver == "d"',
    '!device.allowMultipleAllocations',
    'has(device.attributes["d"].cores) && size("has()") == 5',
    'device.attributes["d"].cores > 4',
    '!device.attributes["pci.example"].fast',
    '!has(device.attributes["unknown"].cores)',
    'device.attributes["d"].?missing.orValue(1) == 1',
    'cel.bind(own, device.attributes["d"], own.firmware.major() == 2)',
    'device.attributes["d"].firmware == semver("2.1.0+build")',
    'device.capacity["d"].memory == quantity("1024Mi")',
    'device.capacity["d"].memory.isGreaterThan(quantity("1G"))',
  ])('finds %s true', (expression) => {
    expect(selects(expression, 'd', device)).toBe(true);
  });

  it.each(['device.attributes["d"].missing == 1', 'device.driver', 'later("x")'])(
    'fails on %s',
    (expression) => {
      expect(() => selects(expression, 'd', device)).toThrow();
    },
  );
});
