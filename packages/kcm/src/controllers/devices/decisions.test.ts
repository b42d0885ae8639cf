import { describe, expect, it } from 'vitest';
import { deadlineOf } from './taints/deadline.js';
import { selects } from './taints/expressions.js';

describe('the deadline of a tainted device', () => {
  const taint = { key: 'broken', effect: 'NoExecute', timeAdded: '1970-01-01T00:00:00Z' };
  const slice = (generation: number, taints: object[]) => ({
    spec: { pool: { generation }, devices: [{ name: 'gpu', taints }] },
  });
  const deadline = (tolerations: object[], slices = [slice(1, [taint])], rules: object[] = []) =>
    deadlineOf(
      [{ device: 'gpu', tolerations }] as never,
      { slicesOf: () => slices, rules, classes: [] } as never,
    )?.at;
  const lasting = (tolerationSeconds?: number | bigint) => ({ ...taint, tolerationSeconds });

  it.each([
    [[], 0],
    [[lasting(-5)], 0],
    [[lasting(9), lasting(3)], 3000],
    [[lasting(3), lasting()], undefined],
    [[{ ...lasting(), key: 'other' }], 0],
    [[{ operator: 'Exists', tolerationSeconds: 3 }], undefined],
    [[lasting(2n ** 63n - 1n)], 2 ** 63 * 1000],
  ])('follows tolerations %#', (tolerations, expected) => {
    expect(deadline(tolerations)).toBe(expected);
  });

  it('ignores a slice that its pool has replaced, and a rule that lacks its selector or class', () => {
    expect(deadline([], [slice(1, [taint]), slice(2, [])])).toBeUndefined();
    for (const deviceSelector of [undefined, { deviceClassName: 'missing' }])
      expect(deadline([], [slice(1, [])], [{ spec: { taint, deviceSelector } }])).toBeUndefined();
    expect(deadline([], [slice(1, [])], [{ spec: { taint, deviceSelector: {} } }])).toBe(0);
  });
});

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
