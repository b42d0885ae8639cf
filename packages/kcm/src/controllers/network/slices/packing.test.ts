import type { EndpointSlice } from '@outtree/controller-framework/kinds';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { type Group, planSlices } from './packing.js';

const packing = { ownerUid: 'service', capacity: 4, hasRightMetadata: () => true };
const group = (ids: number[]): Group => ({
  addressType: 'IPv4',
  ports: [],
  endpoints: ids.map((id) => ({ addresses: [`10.0.0.${id}`] })),
});
const stored = (content: Group, uid = 'service') =>
  ({
    ...content,
    metadata: { ownerReferences: [{ uid, controller: true }] },
  }) as unknown as EndpointSlice;
const addressesIn = (slices: readonly Pick<Group, 'endpoints'>[]) =>
  slices.flatMap(({ endpoints }) => endpoints.flatMap(({ addresses }) => addresses)).sort();

it('packs every endpoint once, within the capacity, and then rests', () => {
  fc.assert(
    fc.property(fc.array(fc.uniqueArray(fc.nat(20), { maxLength: 15 })), (steps) => {
      let slices: EndpointSlice[] = [];
      for (const ids of steps) {
        const { create, update, remove } = planSlices(slices, [group(ids)], packing);
        const touched = [...remove, ...update.map(({ slice }) => slice)];
        slices = [
          ...slices.filter((slice) => !touched.includes(slice)),
          ...[...create, ...update.map(({ content }) => content)].map((each) => stored(each)),
        ];
        expect(addressesIn(slices)).toEqual(addressesIn([group(ids)]));
        expect(slices.length).toBeGreaterThan(0);
        expect(Math.max(...slices.map(({ endpoints }) => endpoints.length))).toBeLessThanOrEqual(4);
        expect(planSlices(slices, [group(ids.toReversed())], packing)).toMatchObject({
          create: [],
          update: [],
          remove: [],
        });
      }
    }),
    { seed: 1 },
  );
});

it("replaces the slices of a Service's earlier namesake", () => {
  const old = stored(group([1]), 'earlier');
  expect(planSlices([old], [group([1])], packing)).toMatchObject({
    create: [group([1])],
    update: [],
    remove: [old],
  });
});

/** Each word is a slice, and each digit an endpoint. */
const idsIn = (word: string) => (word.match(/\d/g) ?? []).map(Number);
const wordFor = ({ endpoints }: Group) =>
  endpoints.map(({ addresses }) => addresses[0]?.at(-1)).join('') || '-';

it.each([
  // Then what is created, updated and removed.
  ['keeps a placeholder', '', '-', '-', '', ''],
  ['fills it', '-', '1', '', '1', ''],
  ['empties only one slice', '1 2', '-', '', '-', '2'],
  ['fills new slices to their capacity', '', '12345', '1234 5', '', ''],
  ['adds to a slice that changes anyway', '123 45', '12346', '', '46', ''],
  ['adds to the fullest slice that has room', '1 234', '12345', '', '2345', ''],
  ['makes one slice rather than change two', '123 456', '12345678', '78', '', ''],
  ['removes a slice that is emptied', '12 3', '12', '', '', '3'],
  ['drops an endpoint that is held twice', '12 23', '123', '', '3', ''],
])('%s', (_, existing, wanted, ...expected) => {
  const slices = (existing.match(/\S+/g) ?? []).map((word) => stored(group(idsIn(word))));
  const { create, update, remove } = planSlices(slices, [group(idsIn(wanted))], packing);
  const lists = [create, update.map(({ content }) => content), remove];
  expect(lists.map((list) => list.map(wordFor).join(' '))).toEqual(expected);
});

const moved = { endpoints: [{ addresses: ['10.0.0.1'], nodeName: 'n' }] };
it.each([
  ['another port', { ports: [{ port: 1 }] }, true, [0, 1, 0], { added: 1, updated: 0, removed: 1 }],
  [
    'another family',
    { addressType: 'IPv6' },
    true,
    [1, 0, 1],
    { added: 1, updated: 0, removed: 1 },
  ],
  ['a changed endpoint', moved, true, [0, 1, 0], { added: 0, updated: 1, removed: 0 }],
  ['another endpoint', group([2]), true, [0, 1, 0], { added: 1, updated: 0, removed: 1 }],
  ['wrong labels', {}, false, [0, 1, 0], { added: 0, updated: 0, removed: 0 }],
])('puts right a slice with %s', (_, fields, isLabelled, writes, tally) => {
  const plan = planSlices([stored({ ...group([1]), ...fields })], [group([1])], {
    ...packing,
    hasRightMetadata: () => isLabelled,
  });
  expect([plan.create, plan.update, plan.remove].map(({ length }) => length)).toEqual(writes);
  expect(plan.tally).toEqual(tally);
});
