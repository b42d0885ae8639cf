import { expect, it } from 'vitest';
import { sampleInstruments } from '../../test/sample-instruments.js';
import { ConfigMap } from '../kinds/core.js';
import { objectsBehind, recorder } from './record.js';

const change = { action: 'update', resource: 'Secret', name: 'a/b', after: 'hunter2' } as const;
const owner = { kind: 'Job', namespace: 'a', name: 'c' };

it.each([
  [1, []],
  [
    2,
    [
      {
        ts: 0,
        v: 2,
        msg: 'Changed',
        action: 'update',
        resource: 'Secret',
        name: 'a/b',
        subresource: 'status',
        reason: 'OwnerGone',
        objects: ['Job a/c'],
        outcome: 'unknown',
      },
    ],
  ],
])('counts a change at -v=%i, and logs no content', async (level, expected) => {
  const { metrics, log, lines } = sampleInstruments(level);
  const why = { reason: 'OwnerGone', objects: [owner] };
  const write = { method: 'PUT', kind: ConfigMap, name: owner, subresource: 'status' } as const;
  recorder(metrics, 'collector')({ change, why, write }, log, 'unknown');
  expect(lines).toEqual(expected);
  expect(await metrics.render()).toContain(
    'controller_changes_total{controller="collector",action="update",resource="Secret",reason="OwnerGone"} 1',
  );
});

const jobs = (count: number) => Array.from({ length: count }, () => owner);
const named = jobs(10).map(() => 'Job a/c');

it.each([
  [undefined, undefined],
  [[], undefined],
  [[{ apiVersion: 'v1', kind: 'Node', metadata: { name: 'n', uid: '1' } }], ['Node n']],
  [jobs(10), named],
  [jobs(13), [...named, '3 more']],
])('names the objects behind a reason: %#', (objects, names) => {
  expect(objectsBehind({ reason: 'Any', objects })).toEqual(names);
});
