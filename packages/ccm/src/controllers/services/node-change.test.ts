import { expect, it } from 'vitest';
import { node } from '../../../test/samples.js';
import { concernOf } from './node-change.js';

const EXCLUDE = 'node.kubernetes.io/exclude-from-external-load-balancers';
const labelled = (labels: object, spec = {}) => node({ labels }, spec);
const excluded = labelled({ [EXCLUDE]: '' });
const leaving = node({}, { taints: [{ key: 'ToBeDeletedByClusterAutoscaler' }] });
const notReady = node({}, {}, { conditions: [{ type: 'Ready', status: 'False' }] });

const DEPENDENCIES = { none: [], pool: ['zone', 'pool'], any: undefined };
const ALL = ['none', 'pool', 'any'];

it.each([
  ['joins', undefined, node(), ALL],
  ['is deleted', node(), undefined, ALL],
  ['is replaced by a namesake', node({ uid: '1' }), node({ uid: '2' }), ALL],
  ['gets its provider ID', node(), node({}, { providerID: 'aws:///a/i-1' }), ALL],
  ['is excluded', node(), excluded, ALL],
  ['is no longer excluded', leaving, node(), ALL],
  ['gets the label', node(), labelled({ pool: '' }), ['pool', 'any']],
  ['loses the label', labelled({ pool: 'a' }), node(), ['pool', 'any']],
  ['changes the label', labelled({ pool: 'a' }), labelled({ pool: 'b' }), ['pool', 'any']],
  ['gets another label', labelled({ pool: 'a' }), labelled({ pool: 'a', b: 'c' }), ['any']],
  ['is no longer ready', node(), notReady, undefined],
  ['is cordoned', labelled({ a: 'b' }), labelled({ a: 'b' }, { unschedulable: true }), undefined],
  ['joins excluded', undefined, excluded, undefined],
  ['is deleted after its exclusion', leaving, undefined, undefined],
  ['is excluded for another cause', leaving, excluded, undefined],
  ['gets the label while excluded', excluded, labelled({ [EXCLUDE]: '', pool: 'a' }), undefined],
])('which load balancers follow when a Node %s', (_, before, after, concerned) => {
  const concerns = concernOf(before, after);
  const entries = Object.entries(DEPENDENCIES);
  expect(concerns && entries.filter(([, keys]) => concerns(keys)).map(([name]) => name)).toEqual(
    concerned,
  );
});
