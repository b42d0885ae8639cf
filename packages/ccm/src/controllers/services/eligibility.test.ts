import { expect, it } from 'vitest';
import { node } from '../../../test/samples.js';
import { backendsAmong, exclusionOf } from './eligibility.js';

const DELETING = { deletionTimestamp: '1970-01-01T00:00:00Z' };
const EXCLUDE = 'node.kubernetes.io/exclude-from-external-load-balancers';
const AUTOSCALER = 'ToBeDeletedByClusterAutoscaler';
const labelled = (value: string) => node({ labels: { [EXCLUDE]: value } });

it.each([
  ['cordoned', node({}, { unschedulable: true, taints: [{ key: 'other' }] })],
  ['not ready', node({}, {}, { conditions: [{ type: 'Ready', status: 'False' }] })],
  ['excluded with false', labelled('false')],
  ['excluded with 0', labelled('0')],
])('keeps a Node that is %s as a backend', (_, given) => {
  expect(backendsAmong([given])).toEqual([given]);
});

it.each([
  ['being deleted', node(DELETING), 'deleted'],
  ['about to be scaled away', node({}, { taints: [{ key: AUTOSCALER }] }), AUTOSCALER],
  ['excluded with no value', labelled(''), EXCLUDE],
  ['excluded with off', labelled('off'), EXCLUDE],
  ['excluded with forever', labelled('forever'), EXCLUDE],
])('leaves out a Node that is %s, and says why', (_, given, cause) => {
  expect(backendsAmong([given])).toEqual([]);
  expect(exclusionOf(given)?.cause).toContain(cause);
});
