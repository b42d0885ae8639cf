import { type CloudNode, Taints } from '@outtree/cloud-provider-api';
import { expect, test } from 'vitest';
import { backend, cluster, tagsOf } from '../../test/samples.js';
import { backendWarnings, zoneWarnings } from './backend-warnings.js';
import type { Backends, Exclusion } from './backends.js';

const plain = { metadata: { name: 'one' } };
const NONE = { members: [], excluded: [], unknownIds: [] };
const out = (cause: Exclusion['cause']) => ({
  excluded: [{ node: 'one', cause, instanceId: 'i-1' }],
});
const tainted = (key: string) => ({ ...plain, spec: { taints: [{ key: 'x' }, { key }] } });

test.each<[string, Partial<Backends>, CloudNode, string?]>([
  ['is a backend', { members: [backend('one', { tags: cluster.owned })] }, plain],
  [
    'has lost its tag',
    { members: [backend('one', { tags: tagsOf() })] },
    plain,
    'InstanceNotTagged: one stay',
  ],
  ['never had it', out('untagged'), plain, 'InstanceNotTagged: one get no traffic'],
  ['has no instance', out('no-instance'), tainted('y'), 'NodesNotServed: one .*no EC2 instance'],
  ['is about to have one', out('no-instance'), tainted(Taints.uninitialized)],
  [
    'is on Fargate',
    out('no-instance'),
    { ...plain, spec: { providerID: 'aws:///a/fargate-10.0.0.1' } },
  ],
  ['is unknown to EC2', out('not-found'), plain, 'NodesNotServed: one .*does not know'],
  ['is unknown, and stays registered', { ...out('not-found'), unknownIds: ['i-1'] }, plain],
  ['is in another VPC', out('other-vpc'), plain, 'NodesNotServed: one .*VPC'],
  ['is stopped', out('not-running'), plain],
])('what is said of a Node that %s', (_, backends, node, warning) => {
  const warnings = backendWarnings(
    { ...NONE, ...backends },
    { nodes: [node], selected: [node] },
    cluster,
  );
  expect(warnings.map(({ reason, message }) => `${reason}: ${message}`)).toEqual(
    warning ? [expect.stringMatching(warning)] : [],
  );
});

test('labels that select no Node are reported, unless there is none', () => {
  expect(backendWarnings(NONE, { nodes: [plain], selected: [] }, cluster)).toMatchObject([
    { reason: 'NodesNotServed' },
  ]);
  expect(backendWarnings(NONE, { nodes: [], selected: [] }, cluster)).toEqual([]);
});

test("names the Nodes outside the load balancer's zones", () => {
  const members = ['c', 'a', 'b', 'c'].map((zone, n) => backend(`n${n}`, { zone }));
  expect(zoneWarnings(members, ['a', 'b', 'c'])).toEqual([]);
  expect(zoneWarnings(members, ['a'])).toEqual([
    {
      reason: 'NodesNotServed',
      message: expect.stringMatching(/^n0, n2, n3 .* in b, c$/) as string,
    },
  ]);
});
