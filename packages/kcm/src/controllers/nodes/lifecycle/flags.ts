import { flag } from '@outtree/controller-framework';

export const lifecycleFlags = {
  'node-monitor-period': flag.duration('5s', 'How often the Nodes are checked for silence.', {
    min: 1,
  }),
  'node-monitor-grace-period': flag.duration(
    '50s',
    'How long a Node may be silent before its state counts as unknown.',
  ),
  'node-startup-grace-period': flag.duration(
    '1m0s',
    'The same, for a Node that has never reported.',
  ),
  'node-eviction-rate': flag.number(
    0.1,
    'How many failed Nodes a second start to evict their pods, in each zone.',
    { min: 0 },
  ),
  'secondary-node-eviction-rate': flag.number(
    0.01,
    'The same, in a large zone that is unhealthy. In a small one, none do.',
    { min: 0 },
  ),
  'unhealthy-zone-threshold': flag.number(
    0.55,
    'The fraction of its Nodes, and at least 3, that must have failed for a zone to be unhealthy.',
    { min: 0 },
  ),
  'large-cluster-size-threshold': flag.integer(50, 'A zone with more Nodes than this is large.', {
    min: 0,
  }),
};
