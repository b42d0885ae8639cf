import { describe, expect, it } from 'vitest';
import { objectOf, storeOf } from '../../test/sample-objects.js';
import type { Client } from '../client/client.js';
import { ApiError } from '../client/errors.js';
import { Node, Pod } from '../kinds/core.js';
import { ReplicaSet } from '../kinds/workloads.js';
import type { KubeObject, ObjectMeta } from '../values/object.js';
import {
  type Claim,
  claimChildren,
  controlledBy,
  controllerIn,
  controllerKey,
  ownerKeyIn,
} from './ownership.js';

const DELETING = { deletionTimestamp: '1970-01-01T00:00:00Z' };
const owner = objectOf(ReplicaSet, 'set');
const ours = {
  apiVersion: 'apps/v1',
  kind: 'ReplicaSet',
  name: 'set',
  uid: 'set',
  controller: true,
  blockOwnerDeletion: true,
};

it.each([
  ['its owner', {}, 'ns/set', owner],
  ['another version of it', { apiVersion: 'apps/v2' }, 'ns/set', owner],
  ['its former group', { apiVersion: 'extensions/v1beta1' }, 'ns/set', owner],
  ['an earlier owner of that name', { uid: 'old' }, 'ns/set', undefined],
  ['an owner that is gone', { name: 'gone' }, 'ns/gone', undefined],
  ['another group', { apiVersion: 'example.com/v1', uid: 'other' }, undefined, undefined],
  ['its UID in a mistaken group', { apiVersion: 'v1' }, undefined, owner],
  ['another kind', { kind: 'Deployment' }, undefined, undefined],
  ['an owner that does not control it', { controller: false }, undefined, undefined],
])('the controller of a child that refers to %s', (_, change, key, found) => {
  const child = objectOf(Pod, 'pod', { ownerReferences: [{ ...ours, ...change }] });
  expect(controllerKey(child, ReplicaSet)).toBe(key);
  expect(controllerIn(storeOf(ReplicaSet, owner), child)).toBe(found);
  expect(ownerKeyIn(storeOf(ReplicaSet, owner), child)).toBe(found ? 'ns/set' : key);
});

it('takes `extensions` for the former group of workloads only', () => {
  const ownerReferences = [{ ...ours, apiVersion: 'extensions/v1beta1', kind: 'Node' }];
  expect(controllerKey(objectOf(Pod, 'pod', { ownerReferences }), Node)).toBeUndefined();
});

it('gives a cluster-scoped controller a key with no namespace', () => {
  const ownerReferences = [controlledBy(objectOf(Node, 'node'))];
  expect(controllerKey(objectOf(Pod, 'pod', { ownerReferences }), Node)).toBe('node');
});

describe('claiming a child', () => {
  const labels = { app: 'web' };
  const bystander = { ...ours, uid: 'other', controller: false };
  const owned = { labels, ownerReferences: [ours] };
  const stray = { ownerReferences: [ours] };
  const [ADOPT, RELEASE] = [{ ownerReferences: [ours] }, { ownerReferences: [] }];
  const no = () => false;

  interface Given extends Partial<Claim<KubeObject>> {
    live?: KubeObject;
    refusal?: ApiError;
  }

  async function claim(metadata: Partial<ObjectMeta>, given: Given, patches: unknown[] = []) {
    const { live, refusal, ...options } = { live: owner, ...given };
    const client = {
      because: () => client,
      get: () => Promise.resolve(live),
      patch(_kind: unknown, child: KubeObject, patch: KubeObject, how: unknown) {
        expect(how).toEqual({ ifUnchanged: true });
        patches.push(patch.metadata);
        const patched = { metadata: { ...child.metadata, ...patch.metadata } };
        return refusal ? Promise.reject(refusal) : Promise.resolve(patched);
      },
    };
    const kept = await claimChildren(client as unknown as Client, {
      owner,
      ownerKind: ReplicaSet,
      children: storeOf(Pod, objectOf(Pod, 'pod', metadata)),
      selector: { matchLabels: labels },
      ...options,
    });
    return kept.map((child) => child.metadata.ownerReferences?.at(-1));
  }

  const leaving = { owner: objectOf(ReplicaSet, 'set', DELETING) };
  const gone = { refusal: new ApiError(404, { reason: 'NotFound', details: { name: 'pod' } }) };

  it.each<[string, Partial<ObjectMeta>, Given, boolean, ...patches: object[]]>([
    ['keeps its own, with no live read', owned, { live: undefined }, true],
    ['releases one whose labels changed', stray, {}, false, RELEASE],
    ['releases one that does not belong', owned, { belongs: no }, false, RELEASE],
    ['passes over its own if told to', owned, { considers: no }, false],
    ['adopts an orphan', { labels }, {}, true, ADOPT],
    ['adopts no orphan with other labels', {}, {}, false],
    ['adopts no orphan that is being deleted', { labels, ...DELETING }, {}, false],
    ['adopts no orphan that does not belong', { labels }, { belongs: no }, false],
    ['passes over an orphan if told to', { labels }, { considers: no }, false],
    [
      "takes no other controller's",
      { labels, ownerReferences: [{ ...ours, uid: 'other' }] },
      {},
      false,
    ],
    ['does not count an orphan that has gone', { labels }, gone, false, ADOPT],
    ['keeps its own while being deleted', owned, leaving, true],
    ['releases none while being deleted', stray, leaving, false],
    ['adopts none while being deleted', { labels }, leaving, false],
    [
      'adds a first finalizer',
      { labels },
      { finalizer: 'ours' },
      true,
      { ...ADOPT, finalizers: ['ours'] },
    ],
    [
      "adopts without loss of others' marks",
      {
        labels,
        ownerReferences: [{ ...ours, controller: false }, bystander],
        finalizers: ['ours', 'other'],
      },
      { finalizer: 'ours' },
      true,
      { ownerReferences: [bystander, ours], finalizers: ['other', 'ours'] },
    ],
    [
      "releases without loss of others' marks",
      { ownerReferences: [ours, bystander], finalizers: ['ours', 'other'] },
      { finalizer: 'ours' },
      false,
      { ownerReferences: [bystander], finalizers: ['other'] },
    ],
  ])('%s', async (_, child, given, keeps, ...expected) => {
    const patches: unknown[] = [];
    expect(await claim(child, given, patches)).toEqual(keeps ? [ours] : []);
    expect(patches).toEqual(expected);
  });

  it.each([
    ['gone', undefined],
    ['replaced', objectOf(ReplicaSet, 'set', { uid: 'new' })],
    ['being deleted', leaving.owner],
  ])('fails before adopting if a live read shows the owner %s', async (_, live) => {
    const patches: unknown[] = [];
    await expect(claim({ labels }, { live }, patches)).rejects.toThrow('adopts nothing');
    expect(patches).toEqual([]);
  });

  it('fails if the child has changed', async () => {
    const refusal = new ApiError(409, { reason: 'Conflict' });
    await expect(claim(stray, { refusal })).rejects.toBe(refusal);
  });
});
