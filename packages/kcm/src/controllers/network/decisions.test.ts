import type { EndpointSlice } from '@outtree/controller-framework/kinds';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { countAddresses, offerAlike, truncate } from './endpoints/subsets.js';
import { mirroredGroups } from './slices/mirrored-groups.js';
import { type Group, planSlices } from './slices/packing.js';
import { balanceZones } from './slices/zone-balance.js';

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

it('truncates to 1000 addresses, keeping the ready and the published ones', () => {
  const addresses = Array.from({ length: 1200 }, (_, id) => ({ ip: `ip-${id}` }));
  const published = truncate([{ addresses, notReadyAddresses: [{ ip: 'unready' }] }], undefined);
  expect(countAddresses(published)).toBe(1000);
  expect(published[0]?.notReadyAddresses).toEqual([]);
  expect(offerAlike(published, truncate([{ addresses: addresses.toReversed() }], published))).toBe(
    true,
  );
});

it('lends endpoints to a zone that has too few, and keeps that choice', () => {
  const shares = new Map([
    ['a', 0.5],
    ['b', 0.5],
  ]);
  const endpoints = ['a', 'a', 'a', 'b'].map((zone, id) => ({
    addresses: [`${id}`],
    zone,
    conditions: { ready: true },
  }));
  const hinted = balanceZones([{ ...group([]), endpoints }], shares, []).groups[0]?.endpoints ?? [];
  expect(hinted.map(({ hints }) => hints?.forZones?.[0]?.name)).toEqual(['b', 'a', 'a', 'b']);
  expect(
    balanceZones([{ ...group([]), endpoints: endpoints.toReversed() }], shares, hinted).groups[0]
      ?.endpoints,
  ).toEqual(hinted.toReversed());
});

it('mirrors addresses in their canonical form, up to the limit', () => {
  const addresses = ['010.0.0.01', '2001:DB8:0::1', 'nonsense'].map((ip) => ({ ip }));
  const { groups, ...counts } = mirroredGroups(
    { subsets: [{ addresses, notReadyAddresses: [{ ip: '10.0.0.2' }] }] },
    2,
  );
  expect(addressesIn(groups)).toEqual(['10.0.0.1', '2001:db8::1']);
  expect(counts).toEqual({ invalid: 1, excess: 1 });
});
