import { expect, it } from 'vitest';
import type { NodeView } from '../../../views/nodes.js';
import type { PodView } from '../../../views/pods.js';
import { hasLiveKubelet, stepFor } from './pod-readiness.js';

const at = (time: string) => `2030-01-01T${time}Z`;
const withReady = (status: string, time = '12:00:00') => ({
  status: { conditions: [{ type: 'Ready', status, lastTransitionTime: at(time) }] },
});
const node = (status: string) => withReady(status) as unknown as NodeView;

it.each([
  ['Unknown', 'True', 'owed', 'mark'],
  ['Unknown', 'True', 'settled', 'leave'],
  ['Unknown', 'True', undefined, 'ask-who-wrote'],
  ['Unknown', 'False', 'owed', 'leave'],
  ['Unknown', 'False', undefined, 'leave'],
  ['True', 'True', 'owed', 'leave'],
  ['False', 'True', 'owed', 'leave'],
  [undefined, 'True', 'owed', 'leave'],
] as const)(
  'on a Node that is %s, a pod that is %s and %s: %s',
  (ofNode, ofPod, standing, step) => {
    // No time that a kubelet gives the condition makes a difference.
    for (const time of ['01:00:00', '12:00:00', '23:00:00']) {
      const pod = withReady(ofPod, time) as unknown as PodView;
      expect(stepFor(pod, ofNode && node(ofNode), standing)).toBe(step);
    }
  },
);

const wrote = (time: string, type = 'Ready', field = 'f:status') => ({
  time: at(time),
  fieldsV1: { 'f:status': { 'f:conditions': { [`k:{"type":"${type}"}`]: { [field]: {} } } } },
});

it.each([
  ['before the Node went unknown', [wrote('11:59:59')], false],
  ['in the same second', [wrote('12:00:00')], true],
  ['later', [wrote('11:00:00', 'PodScheduled'), wrote('12:00:09')], true],
  ['before, and another wrote a gate later', [wrote('11:00:00'), wrote('12:00:09', 'gate')], false],
  [
    'before, and another wrote only its time later',
    [wrote('11:00:00'), wrote('12:00:09', 'Ready', 'f:lastTransitionTime')],
    false,
  ],
  ['at no recorded time', [{ ...wrote('12:00:09'), time: undefined }, {}], false],
  ['by nobody on record', [], false],
])('judges the kubelet of a pod that was made ready %s', (_when, managedFields, alive) => {
  expect(hasLiveKubelet(managedFields, node('Unknown'))).toBe(alive);
});
