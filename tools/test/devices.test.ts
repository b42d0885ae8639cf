import { isDeleting } from '@outtree/controller-framework';
import { DeviceTaintRule, Pod, ResourceClaim } from '@outtree/controller-framework/kinds';
import { waitFor } from '@outtree/controller-framework/testing';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import {
  addClaim,
  addDeviceUser,
  addPod,
  addRule,
  addSlice,
  allocate,
} from '../src/parity/fixtures/devices.js';
import { type GatedCluster, startGatedCluster } from './gated-cluster.js';

let h: GatedCluster;
beforeAll(async () => {
  h = await startGatedCluster();
  return () => h.cluster.stop();
});

it('removes the finalizer of a freed claim although the reply to the freeing was lost', async () => {
  const place = await h.newPlace();
  const claim = await addClaim(place, 'gpu');
  await allocate(place, claim, 'gpu');
  const status = { reservedFor: [{ resource: 'pods', name: 'gone', uid: 'gone' }] };
  const reserved = await place.client.patch(
    ResourceClaim,
    claim,
    { status },
    { subresource: 'status' },
  );
  expect(reserved.metadata.finalizers).toHaveLength(1);
  onTestFinished(
    h.proxy.intercept(({ resource, subresource }) =>
      resource === 'resourceclaims' && subresource === 'status' ? 'lose-reply' : undefined,
    ),
  );
  h.run('resourceclaim-controller');
  await expect
    .poll(async () => (await place.client.get(ResourceClaim, claim.metadata))?.metadata.finalizers)
    .toBeUndefined();
});

it('removes the finalizer that an earlier leader left, and not one that the scheduler has just added', async () => {
  const place = await h.newPlace();
  const finalizers = ['resource.kubernetes.io/delete-protection'];
  const addProtected = async (name: string) =>
    place.client.patch(ResourceClaim, await addClaim(place, name), { metadata: { finalizers } });
  const finalizersOf = async ({ metadata }: ResourceClaim) =>
    (await place.client.get(ResourceClaim, metadata))?.metadata.finalizers;
  const left = await addProtected('left');
  h.run('resourceclaim-controller');
  await expect.poll(() => finalizersOf(left)).toBeUndefined();

  const fresh = await addProtected('fresh');
  const later = await addProtected('later');
  await place.client.delete(ResourceClaim, later);
  await expect.poll(() => finalizersOf(later)).toBeUndefined();
  expect(await finalizersOf(fresh)).toEqual(finalizers);
});

describe('with a cache that is behind', () => {
  it('keeps the reservation of a pod that it has not seen', async () => {
    const place = await h.newPlace();
    const running = h.run('resourceclaim-controller');
    await expect.poll(() => running.output()).toContain('Started controller');
    onTestFinished(h.proxy.holdWatches('pods'));
    const claim = await addClaim(place, 'gpu');
    await allocate(place, claim, 'gpu');
    const { name, uid } = (await addPod(place, 'new', {})).metadata;
    const reservedFor = [
      { resource: 'pods', name, uid },
      { resource: 'pods', name: 'gone', uid: 'gone' },
    ];
    await place.client.patch(
      ResourceClaim,
      claim,
      { status: { reservedFor } },
      { subresource: 'status' },
    );
    await expect
      .poll(async () => (await place.client.get(ResourceClaim, claim.metadata))?.status)
      .toMatchObject({ reservedFor: [{ name: 'new' }], allocation: { devices: {} } });
  });

  it('evicts no pod for a rule that is gone', async () => {
    const place = await h.newPlace();
    const { client, namespace } = place;
    await addSlice(place, [{ name: 'repaired' }, { name: 'broken' }]);
    const lifted = await addRule(place, 'lifted', { device: 'repaired' });
    await addRule(place, 'standing', { device: 'broken' });
    const running = h.run('resourceclaim-controller,device-taint-eviction-controller');
    await expect.poll(() => running.output().match(/Started controller/g)).toHaveLength(2);
    onTestFinished(h.proxy.holdWatches('devicetaintrules'));
    await client.delete(DeviceTaintRule, lifted);
    const before = h.proxy.requests.length;
    await addDeviceUser(place, 'repaired');
    await waitFor('the live read', () =>
      h.proxy.requests
        .slice(before)
        .some(({ verb, resource }) => verb === 'list' && resource === 'devicetaintrules'),
    );
    await addDeviceUser(place, 'broken');
    const evicted = async () =>
      (await client.list(Pod, { namespace }))
        .filter(isDeleting)
        .map(({ metadata }) => metadata.name);
    await expect.poll(evicted).toEqual(['broken']);
    await running.stop();
    expect(await evicted()).toEqual(['broken']);
  });
});
