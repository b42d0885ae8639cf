import { expect, it } from 'vitest';
import { backend, cluster, group, tagsOf } from '../../../test/samples.js';
import { chooseNodeGroups } from './node-groups.js';

// The groups `a` and `b` have the cluster tag, and `x` and `y` lack it.
const groups = [group('a'), group('b'), group('x', [], tagsOf()), group('y', [], tagsOf())];

/** Each text is one Node, with a letter for each of its groups. */
const choose = (nodes: string[]) =>
  chooseNodeGroups(
    nodes.map((ids, index) => backend(`n${index}`, { groupIds: ids.split('') })),
    groups,
    cluster,
  );

it.each([
  ['one tagged group among others', ['xay'], 'a', 0, true],
  ['only an untagged group', ['x'], 'x', 0, true],
  ['a group each', ['a', 'b', 'a'], 'ab', 0, true],
  ['two tagged groups', ['ba'], 'a', 1, true],
  ['two tagged groups, of which another Node has one', ['ab', 'b'], 'b', 1, true],
  ['two untagged groups', ['xy'], '', 1, false],
  ['two untagged groups, of which another Node has one', ['xy', 'y'], 'y', 1, true],
  ['different doubts', ['xy', 'ab'], 'a', 2, false],
  ['no group', [''], '', 1, false],
])('opens the right groups for Nodes with %s', (_, nodes, ids, warningCount, complete) => {
  const chosen = choose(nodes);
  expect([chosen.ids, chosen.warnings.length, chosen.complete]).toEqual([
    new Set(ids),
    warningCount,
    complete,
  ]);
});

it('warns once about Nodes with the same groups, and names them', () => {
  const { warnings } = choose(['ab', 'ba']);
  expect(warnings.map(({ reason }) => reason)).toEqual(['AmbiguousSecurityGroup']);
  expect(warnings[0]?.message).toMatch(/^Node n0, n1 .* a, b, and a is used/);
});
