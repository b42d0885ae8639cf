import { expect, it } from 'vitest';
import { relistedDisks } from './node-lists.js';

const node = (attached: string[], volumesInUse: string[] = []) => ({
  status: { volumesAttached: attached.map((name) => ({ name })), volumesInUse },
});

it.each([
  ['a new Node', undefined, node(['a'], ['b']), ['a', 'b']],
  ['a deleted Node', node(['a'], ['b']), undefined, ['a', 'b']],
  ['one more attached', node(['a']), node(['a', 'b']), ['b']],
  ['one unmounted', node(['a', 'b'], ['a', 'b']), node(['a', 'b'], ['b']), ['a']],
  ['another order', node(['a', 'b']), node(['b', 'a']), []],
])('the disks that are concerned by %s', (_, before, after, disks) => {
  expect(relistedDisks(before, after)).toEqual(disks);
});
