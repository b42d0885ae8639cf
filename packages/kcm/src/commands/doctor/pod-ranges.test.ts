import { Cidr } from '@outtree/controller-framework';
import { expect, test } from 'vitest';
import { judgePodRanges } from './pod-ranges.js';

const pools = [{ range: Cidr.parse('10.0.0.0/20'), nodePrefix: 24 }];
const held = (count: number) => Array.from({ length: count }, (_, index) => `10.0.${index}.0/24`);

test.each<[string, string[], string[], string[]]>([
  ['room', held(14), [], ['ok: 10.0.0.0/20 has 2 of its 16 ranges left for new Nodes']],
  ['little room', held(15), [], ['warning: 10.0.0.0/20 has 1 of its 16 ranges left for new Nodes']],
  ['no room', held(16), [], ['error: 10.0.0.0/20 has 0 of its 16 ranges left for new Nodes']],
  [
    'Nodes that wait',
    [...held(15), '', '', ''],
    [],
    ['error: 10.0.0.0/20 has no range for 2 of the Nodes'],
  ],
  [
    "the Services' range",
    held(1),
    ['10.0.8.0/21'],
    ['ok: 10.0.0.0/20 has 7 of its 16 ranges left for new Nodes'],
  ],
  [
    'ranges outside',
    ['10.1.0.0/24', '10.1.1.0/24'],
    [],
    [
      'ok: 10.0.0.0/20 has 16 of its 16 ranges left for new Nodes',
      'warning: the range of Node n0 and 1 more lies outside --cluster-cidr',
    ],
  ],
])('%s', (_name, ranges, reserved, expected) => {
  const nodes = ranges.map((range, index) => ({
    name: `n${index}`,
    podCIDRs: range ? [range] : [],
  }));
  const layout = { pools, reserved: reserved.map((text) => Cidr.parse(text)) };
  const findings = judgePodRanges(layout, nodes);
  expect(findings.map(({ status, message }) => `${status}: ${message}`)).toEqual(expected);
});
