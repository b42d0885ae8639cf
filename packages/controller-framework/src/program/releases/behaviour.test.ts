import { expect, it } from 'vitest';
import { featureGatesFlag } from '../../manager/gates.js';
import { behaviourOf, checkGates, mismatchIn, releaseFor } from './behaviour.js';
import { GATES_BY_LIFE } from './gate-lives.js';
import { gatesOfAnyRelease } from './kubernetes-gates.js';
import { NEWEST, OLDEST } from './release.js';

const table = {
  behaviours: { Tidy: 33 },
  formerDefaults: { grace: { before: 32, value: '40s' } },
  unsafe: { job: { before: 27, because: 'it counts' } },
  unimplemented: { GenericWorkload: 36, WorkloadWithJob: 31 },
};
const named = (text = '') => featureGatesFlag(gatesOfAnyRelease).parse([text]);
const on = (server?: number, gates = '', emulated?: number) =>
  behaviourOf(table, { server, emulated }, named(gates));

it('has one letter for each release, and one life for each gate', () => {
  const lives = Object.keys(GATES_BY_LIFE);
  const shape = new RegExp(`^(?=.{${NEWEST - OLDEST + 1}}$)\\.*[aAbBsSdDxX]+\\.*$`);
  expect(lives.filter((life) => !shape.test(life))).toEqual([]);
  const names = Object.values(GATES_BY_LIFE).flatMap((each) => each.split(/\s+/));
  expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(names.length);
});

it.each([
  [31, undefined, 31, undefined],
  [37, undefined, 37, undefined],
  [34, 31, 31, undefined],
  [34, 34, 34, undefined],
  [34, 35, 35, 'Kubernetes 1.34, and may drop fields that 1.35 writes'],
  [30, undefined, 31, '1.30, outside the supported range of 1.31 to 1.37'],
  [38, undefined, 37, 'so the behaviour is that of 1.37'],
  [38, 36, 36, 'so the behaviour is that of 1.36'],
  [undefined, undefined, 34, 'does not say its release, so 1.34 is assumed'],
  [undefined, 32, 32, undefined],
])('with the server %j and the emulation %j is %j', (server, emulated, release, warning) => {
  expect(releaseFor({ server, emulated })).toBe(release);
  expect(mismatchIn({ server, emulated })).toEqual(warning && expect.stringContaining(warning));
});

it.each([
  ['HPAConfigurableTolerance', 34, '', false],
  ['HPAConfigurableTolerance', 35, '', true],
  ['HPAConfigurableTolerance', 35, 'AllBeta=false', false],
  ['HPAConfigurableTolerance', 33, 'AllAlpha=true', true],
  ['HPAConfigurableTolerance', 32, 'AllAlpha=true', false],
  ['HPAConfigurableTolerance', 32, 'HPAConfigurableTolerance=true', true],
  ['MaxUnavailableStatefulSet', 36, '', false],
  ['MaxUnavailableStatefulSet', 37, '', true],
  ['MultiCIDRServiceAllocator', 33, 'MultiCIDRServiceAllocator=false', false],
  ['MultiCIDRServiceAllocator', 34, 'MultiCIDRServiceAllocator=false', true],
  ['OrderedNamespaceDeletion', 32, '', false],
  ['OrderedNamespaceDeletion', 37, '', true],
  ['JobPodFailurePolicy', 37, 'JobPodFailurePolicy=true', true],
  ['Tidy', 32, 'AllAlpha=true,AllBeta=true', false],
  ['Tidy', 33, 'AllBeta=false', true],
])('%s in 1.%i with %j is %j', (gate, release, given, isOn) => {
  expect(on(release, given).gates.enabled(gate)).toBe(isOn);
});

it('reports a gate that the release has locked, though a controller asks about it', () => {
  const { gates } = on(34, 'MultiCIDRServiceAllocator=false');
  gates.enabled('MultiCIDRServiceAllocator');
  expect(gates.unheeded).toEqual(['MultiCIDRServiceAllocator']);
});

it('lists only the gates that the release has', () => {
  const has = (release: number, gate: string) =>
    on(release).gates.states.some(({ name }) => name === gate);
  expect([has(31, 'AppArmor'), has(34, 'AppArmor'), has(34, 'Tidy')]).toEqual([true, false, false]);
});

it.each([
  ['Tidy=true', 'unknown gate'],
  ['JobPodFailurePolicy=false', 'locked to true'],
  ['GenericWorklod=true', 'GenericWorkload'],
])('refuses %s in every release', (text, message) => {
  expect(() => named(text)).toThrow(message);
});

it.each([
  ['WorkloadWithJob=true', undefined, /WorkloadWithJob is not implemented.* does$/],
  ['WorkloadWithJob=false,AllAlpha=true', undefined, undefined],
  ['GenericWorkload=true', undefined, /from Kubernetes 1.36 on$/],
  ['GenericWorkload=true', 36, /GenericWorkload is not implemented/],
  ['GenericWorkload=true', 35, undefined],
  ['MultiCIDRServiceAllocator=false', undefined, undefined],
  ['MultiCIDRServiceAllocator=false', 33, undefined],
  ['MultiCIDRServiceAllocator=false', 34, /is locked to true/],
  ['MultiCIDRServiceAllocator=true', 34, undefined],
])('checks %s under the emulation %j', (text, emulated, refusal) => {
  const check = expect(() => checkGates(table, emulated, named(text).given));
  if (refusal) check.toThrow(refusal);
  else check.not.toThrow();
});

it("takes defaults from the release that it behaves as, and dangers from the server's", () => {
  expect([on(31), on(32), on(34, '', 31)].map(({ flagDefaults }) => flagDefaults)).toEqual([
    { grace: '40s' },
    {},
    { grace: '40s' },
  ]);
  expect([on(26, '', 34), on(27), on()].map(({ keptOff }) => keptOff)).toEqual([
    { job: 'it is not safe before Kubernetes 1.27, because it counts' },
    {},
    {},
  ]);
});
