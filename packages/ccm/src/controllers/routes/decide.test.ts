import { Cidr } from '@outtree/controller-framework';
import { expect, it } from 'vitest';
import { node } from '../../../test/samples.js';
import { decideRoutes } from './decide.js';

const PODS = '10.1.1.0/24';
const ranges = ['10.1.0.0/16', '10.9.0.0/16'].map((text) => Cidr.parse(text));
const rangeless = node({ name: 'b' });

it.each([
  ['in place', { nodeName: 'a' }, 'True', false, []],
  ['that some table lacks', { nodeName: 'a', incomplete: true }, 'True', false, [PODS]],
  ['to no Node, in only some tables', { incomplete: true }, 'True', true, [PODS]],
  ['to another Node', { nodeName: 'b' }, 'True', true, [PODS]],
  ['to a Node that is gone', { nodeName: 'c' }, 'True', true, [PODS]],
  ['to no Node', {}, 'True', true, [PODS]],
  [
    "for the Node's old range",
    { nodeName: 'a', destinationCidr: '10.1.2.0/24' },
    'True',
    true,
    [PODS],
  ],
  ['to a stopped machine', { nodeName: 'a', blackhole: true }, 'False', false, []],
  ['into a blackhole of a ready Node', { nodeName: 'a', blackhole: true }, 'True', true, [PODS]],
  ['for more than the cluster', { destinationCidr: '10.0.0.0/15' }, 'True', false, [PODS]],
  [
    'outside the cluster',
    { destinationCidr: '10.2.0.0/24', blackhole: true },
    'True',
    false,
    [PODS],
  ],
])('decides on a route %s', (_, traits, status, isRemoved, missing) => {
  const route = { destinationCidr: PODS, blackhole: false, ...traits };
  const conditions = [{ type: 'Ready', status }];
  const routed = node({}, { podCIDRs: ['fd00::/64', PODS] }, { conditions });
  expect(decideRoutes([routed, rangeless], [route], ranges)).toEqual({
    remove: isRemoved ? [route] : [],
    needs: [
      { node: routed, missing },
      { node: rangeless, missing: [] },
    ],
  });
});
