import { expect, it } from 'vitest';
import { allocatedTo, deadlineOf, slicePoolKey, type TaintSources, threatens } from './deadline.js';

const taint = { key: 'broken', effect: 'NoExecute', timeAdded: '1970-01-01T00:00:00Z' };
const at = (seconds: number) => ({ ...taint, timeAdded: `1970-01-01T00:00:0${seconds}Z` });
const lasting = (tolerationSeconds?: number | bigint) => ({ ...taint, tolerationSeconds });
const gpu = (taints?: object[]) => ({ name: 'gpu', taints });
const slice = (generation: number | bigint, devices?: object[]) => ({
  spec: { driver: 'd', pool: { name: 'p', generation }, devices },
});
const cel = (...expressions: string[]) =>
  expressions.map((expression) => ({ cel: { expression } }));
const classes = [
  { metadata: { name: 'fitting' }, spec: { selectors: cel('true') } },
  { metadata: { name: 'unfitting' }, spec: { selectors: cel('false') } },
];

function situation(
  slices: object[],
  tolerations?: object[],
  rules: object[] = [],
  rulesStandAlone = false,
) {
  const sources = {
    slicesOf: (key: string) => (key === 'd/p' ? slices : []),
    selects: (expression: string) => expression === 'true',
    rules,
    classes,
    rulesStandAlone,
  };
  const allocated = { driver: 'd', pool: 'p', device: 'gpu', tolerations };
  return [[allocated] as never, sources as unknown as TaintSources] as const;
}

const deadline = (...given: Parameters<typeof situation>) => deadlineOf(...situation(...given));

it.each([
  ['nothing', undefined, 0],
  ['a negative time', [lasting(-5)], 0],
  ['two times', [lasting(9), lasting(3)], 3000],
  ['a time, and for ever', [lasting(3), lasting()], undefined],
  ['another taint', [{ ...lasting(), key: 'other' }], 0],
  ['a time with no effect', [{ operator: 'Exists', tolerationSeconds: 3 }], undefined],
  ['the largest time', [lasting(2n ** 63n - 1n)], 2 ** 63 * 1000],
])('the deadline of a claim that tolerates %s', (_, tolerations, end) => {
  expect(deadline([slice(1, [gpu([taint])])], tolerations)?.at).toBe(end);
});

it.each([
  ['three taints', [slice(1, [gpu([at(5), at(2), at(7)])])], 2000],
  [
    'a taint that only stops scheduling',
    [slice(1, [gpu([{ ...taint, effect: 'NoSchedule' }])])],
    undefined,
  ],
  ['a taint without effect', [slice(1, [gpu([{ ...taint, effect: 'None' }])])], undefined],
  ['a taint of an unknown effect', [slice(1, [gpu([{ ...taint, effect: 'New' }])])], undefined],
  ['a taint in the shape of v1beta1', [slice(1, [{ name: 'gpu', basic: { taints: [taint] } }])], 0],
  ['a taint with no date', [slice(1, [gpu([{ ...taint, timeAdded: undefined }])])], undefined],
  ['a taint in a generation beyond 2^53', [slice(2n ** 62n, [gpu([taint])]), slice(1, [gpu()])], 0],
  ['a tainted neighbour', [slice(1, [{ name: 'other', taints: [taint] }, gpu()])], undefined],
  ['a taint in a replaced slice', [slice(1, [gpu([taint])]), slice(2, [gpu()])], undefined],
  ['a taint in the newest slice', [slice(1, [gpu()]), slice(2, [gpu([taint])])], 0],
  ['no place in its pool', [slice(1)], undefined],
])('the deadline of a device with %s', (_, slices, end) => {
  expect(deadline(slices)?.at).toBe(end);
});

it.each([
  ['no selector', undefined, false],
  ['an empty selector', {}, true],
  ['its driver, pool and name', { driver: 'd', pool: 'p', device: 'gpu' }, true],
  ['another driver', { driver: 'x' }, false],
  ['another pool', { pool: 'x' }, false],
  ['another device', { device: 'x' }, false],
  ['a class that selects it', { deviceClassName: 'fitting' }, true],
  ['a class that does not', { deviceClassName: 'unfitting' }, false],
  ['a missing class', { deviceClassName: 'missing' }, false],
  ['a true expression', { selectors: cel('true') }, true],
  ['a false one as well', { selectors: cel('true', 'false') }, false],
  ['a selector of an unknown kind', { selectors: [{}] }, false],
])('whether a rule with %s evicts from a device', (_, deviceSelector, evicts) => {
  const rules = [{ spec: { taint, deviceSelector } }];
  expect(deadline([slice(1, [gpu()])], [], rules)?.at).toBe(evicts ? 0 : undefined);
});

it("counts a rule's taint beside the device's own", () => {
  const rules = [{ spec: { taint: at(2), deviceSelector: {} } }];
  expect(deadline([slice(1, [gpu([at(5)])])], [], rules)?.at).toBe(2000);
});

it.each([
  [{}, false, undefined],
  [{}, true, 0],
  [{ selectors: cel('true') }, true, undefined],
])(
  'a rule for %j that stands alone (%s) and a device in no slice',
  (deviceSelector, alone, end) => {
    expect(deadline([], [], [{ spec: { taint, deviceSelector } }], alone)?.at).toBe(end);
  },
);

it.each([
  ['a device that it selects', {}, [], true],
  ['one whose toleration ends', {}, [lasting(9)], true],
  ['one that tolerates it for ever', {}, [lasting()], false],
  ['another device', { device: 'x' }, [], false],
])('whether a rule on trial threatens %s', (_, deviceSelector, tolerations, expected) => {
  const rule = { spec: { taint: { ...taint, effect: 'None' }, deviceSelector } };
  expect(threatens(rule, ...situation([slice(1, [gpu()])], tolerations))).toBe(expected);
});

it('a rule threatens a pod if it selects one of its devices', () => {
  const rule = { spec: { taint, deviceSelector: { device: 'gpu' } } };
  const [devices, sources] = situation([slice(1, [gpu()])], []);
  expect(threatens(rule, [...devices, { ...devices[0], device: 'x' }], sources)).toBe(true);
});

it('names the device and the taint', () => {
  expect(deadline([slice(1, [gpu([taint])])])?.message).toMatch(/d\/p\/gpu .* broken/);
});

it('finds a slice under the key by which a claim asks for it', () => {
  expect(slicePoolKey(slice(1) as never)).toBe('d/p');
});

it.each([
  [{}, []],
  [{ allocation: {} }, []],
  [{ allocation: { devices: { results: [{ device: 'gpu' }] } } }, [{ device: 'gpu' }]],
])('the devices of a claim with the status %j', (status, devices) => {
  expect(allocatedTo({ status } as never)).toEqual(devices);
});
