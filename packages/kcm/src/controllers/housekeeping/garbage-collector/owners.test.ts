import { ApiError, keyOf } from '@outtree/controller-framework';
import { expect, it } from 'vitest';
import { job, KINDS, node, pod, TO_JOB, TO_NODE } from '../../../../test/owners.js';
import { DELETING } from '../../../../test/samples.js';
import { cacheOf } from '../../../../test/stores.js';
import { OwnerGraph } from './graph.js';
import { OwnerVerifier } from './owners.js';

const INVALID = 'OwnerRefInvalidNamespace';
const AT_JOB = 'default/job';
const waiting = job({ ...DELETING, finalizers: ['foregroundDeletion'] });
const abroad = job({ namespace: 'other' });
const unserved = KINDS.slice(0, 1);
const unwatched = KINDS.map((kind) => ({ ...kind, verbs: ['get'] }));
const refusal = (code: number) => new ApiError(code, {});

type World = Partial<{ live: object; cached: object[]; removed: object[]; kinds: object[] }>;

/** `live` answers each read. `verify` gives the state, and then each read and warning. */
function verifierOf({ live, cached = [], removed = [], kinds = KINDS }: World = {}) {
  const verifier = new OwnerVerifier();
  const graph = new OwnerGraph(cacheOf(...cached), verifier.noteRemoval);
  graph.learn({ kinds, unavailable: [] });
  removed.forEach(verifier.noteRemoval);
  return async (reference: object, dependent = pod()) => {
    const trace: string[] = [];
    const get = (_kind: unknown, name: object) => {
      trace.push(keyOf(name));
      return live instanceof Error ? Promise.reject(live) : Promise.resolve(live);
    };
    const events = { warning: (_target: unknown, reason: string) => trace.push(reason) };
    const context = { client: { get }, events } as never;
    return [await verifier.verify(graph, dependent, reference, context), ...trace];
  };
}

it.each([
  ['only the server has', { live: job() }, ['alive', AT_JOB]],
  ['waits for its dependents', { live: waiting }, ['waiting', AT_JOB]],
  ['only the cache has', { cached: [job()] }, ['absent', AT_JOB]],
  ['was made again', { live: job({ uid: 'new' }) }, ['absent', AT_JOB]],
  ['was seen to go, but is there', { removed: [job()], live: job() }, ['alive', AT_JOB]],
  ['is in another namespace', { cached: [abroad] }, ['absent', AT_JOB, INVALID]],
  ['has a namesake there', { cached: [job({ namespace: 'other', uid: 'b' })] }, ['absent', AT_JOB]],
  ['was seen to go from this one', { cached: [abroad], removed: [job()] }, ['absent', AT_JOB]],
  ['is missing, and cannot be watched', { kinds: unwatched }, ['absent', AT_JOB]],
  ['is of an unknown kind', { kinds: unserved }, [undefined]],
  ['went before its kind', { kinds: unserved, removed: [job()] }, ['absent']],
  ['went before its kind, but elsewhere', { kinds: unserved, removed: [abroad] }, [undefined]],
  ['went just before its API', { live: refusal(404), removed: [job()] }, ['absent', AT_JOB]],
])('an owner that %s', async (_, world, result) => {
  expect(await verifierOf(world)(TO_JOB)).toEqual(result);
});

it.each([
  ['is read without a namespace', { live: node() }, ['alive', 'node']],
  ['may have gone before its kind', { kinds: unserved, removed: [node()] }, ['absent']],
])('a cluster-scoped owner %s', async (_, world, result) => {
  expect(await verifierOf(world)(TO_NODE)).toEqual(result);
});

it('a namespaced owner of a cluster-scoped object is never taken for absent', async () => {
  expect(await verifierOf()(TO_JOB, node())).toEqual([undefined, INVALID]);
});

it.each([
  ['a missing API', refusal(404), []],
  ['a refusal, even if the owner was seen to go', refusal(403), [job()]],
  ["an error that is not the server's", Object.assign(new Error(), { code: 404 }), [job()]],
])('nothing follows from %s', async (_, live, removed) => {
  await expect(verifierOf({ live, removed })(TO_JOB)).rejects.toBe(live);
});

it.each([
  ['the same reference', {}, TO_JOB, pod(), ['absent']],
  ['another UID', {}, { ...TO_JOB, uid: 'b' }, pod(), ['absent', AT_JOB]],
  ['another name', {}, { ...TO_JOB, name: 'b' }, pod(), ['absent', 'default/b']],
  ['the same letters', {}, { ...TO_JOB, name: 'j', uid: 'objob' }, pod(), ['absent', 'default/j']],
  ['another namespace', {}, TO_JOB, pod([], { namespace: 'b' }), ['absent', 'b/job']],
  ['an owner that lived', { live: job() }, TO_JOB, pod(), ['alive', AT_JOB]],
  ['an owner elsewhere', { cached: [abroad] }, TO_JOB, pod(), ['absent', AT_JOB, INVALID]],
])('what a second look reads, for %s', async (_, world, reference, dependent, result) => {
  const verify = verifierOf(world);
  await verify(TO_JOB);
  expect(await verify(reference, dependent)).toEqual(result);
});

it('an owner without a UID is read each time', async () => {
  const [verify, reference] = [verifierOf(), { ...TO_JOB, uid: '' }];
  await verify(reference);
  expect(await verify(reference)).toEqual(['absent', AT_JOB]);
});

it.each([
  [{ kind: 'job' }, undefined, ['absent', AT_JOB]],
  [{ kind: 'job' }, job(), ['alive', AT_JOB]],
  [{ kind: 'job', uid: '' }, job({ uid: undefined }), ['alive', AT_JOB]],
  [{ kind: 'JOB' }, undefined, [undefined]],
])('an owner that is spelt %j', async (spelling, live, result) => {
  expect(await verifierOf({ live })({ ...TO_JOB, ...spelling })).toEqual(result);
});
