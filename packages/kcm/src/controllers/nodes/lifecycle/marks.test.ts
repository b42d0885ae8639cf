import { expect, it } from 'vitest';
import { nodeWith } from '../../../../test/nodes.js';
import { ago, NOW } from '../../../../test/samples.js';
import { isEvicting, missingLabels, silenceConditions, wantedTaints } from './marks.js';

const taint = (name: string, effect = 'NoSchedule', age = 0) => ({
  key: `node.kubernetes.io/${name}`,
  effect,
  timeAdded: ago(age),
});
const evicting = (name: string, age = 0) => taint(name, 'NoExecute', age);
const failed = [taint('not-ready', 'NoSchedule', 9), evicting('not-ready', 9)];
const foreign = [taint('other'), evicting('other'), evicting('disk-pressure')];

it.each([
  ['MemoryPressure', 'True', 'memory-pressure'],
  ['DiskPressure', 'True', 'disk-pressure'],
  ['PIDPressure', 'True', 'pid-pressure'],
  ['NetworkUnavailable', 'True', 'network-unavailable'],
  ['Ready', 'False', 'not-ready'],
  ['Ready', 'Unknown', 'unreachable'],
])('keeps new pods off a Node whose %s is %s', (type, status, name) => {
  expect(wantedTaints(nodeWith({ [type]: status }), false, NOW)).toEqual([taint(name)]);
});

it.each([
  ['is cordoned', 'True', { unschedulable: true }, [taint('unschedulable')]],
  ['is no longer cordoned', 'True', { taints: [taint('unschedulable')] }, []],
  ['has failed', 'False', {}, [taint('not-ready'), evicting('not-ready')]],
  ['is still failing', 'False', { taints: failed }, failed],
  ['may now evict', 'False', { taints: [failed[0]] }, [failed[0], evicting('not-ready')]],
  [
    'fails in the other way',
    'Unknown',
    { taints: failed },
    [taint('unreachable'), evicting('unreachable', 9)],
  ],
  ['has recovered', 'True', { taints: [...failed, ...foreign] }, foreign],
])('the taints of a Node that %s', (_, Ready, spec, taints) => {
  expect(wantedTaints(nodeWith({ Ready }, spec), true, NOW)).toEqual(taints);
});

it.each([
  ['a failure taint', failed, true],
  ["others' taints", foreign, false],
  ['none', undefined, false],
])('whether a Node with %s is evicting', (_, taints, is) => {
  expect(isEvicting(nodeWith({}, { taints }))).toBe(is);
});

it.each([
  [{ 'kubernetes.io/os': 'a' }, { 'beta.kubernetes.io/os': 'a' }],
  [
    { 'kubernetes.io/arch': 'a', 'beta.kubernetes.io/arch': 'b' },
    { 'beta.kubernetes.io/arch': 'a' },
  ],
  [{ 'kubernetes.io/os': 'a', 'beta.kubernetes.io/os': 'a' }, {}],
  [{ 'beta.kubernetes.io/os': 'a' }, {}],
])('gives a Node labelled %j the old labels %j', (labels, missing) => {
  expect(missingLabels(nodeWith({}, {}, { labels }))).toStrictEqual(missing);
});

it("makes a silent Node's conditions unknown, each once", () => {
  const node = nodeWith({ Ready: 'True', MemoryPressure: 'Unknown', DiskPressure: 'False' });
  const unknown = { status: 'Unknown', lastTransitionTime: ago(0), reason: 'NodeStatusUnknown' };
  const lastHeartbeatTime = node.metadata.creationTimestamp;
  expect(silenceConditions(node, NOW)).toMatchObject([
    { ...unknown, type: 'Ready' },
    { ...unknown, type: 'DiskPressure' },
    { ...unknown, type: 'PIDPressure', reason: 'NodeStatusNeverUpdated', lastHeartbeatTime },
  ]);
});
