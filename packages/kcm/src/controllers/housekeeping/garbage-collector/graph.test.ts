import { describe, expect, it } from 'vitest';
import { job, KINDS, node, pod, served, TO_JOB, TO_NODE } from '../../../../test/owners.js';
import { DELETING } from '../../../../test/samples.js';
import { cacheOf, listingQueue } from '../../../../test/stores.js';
import { OwnerGraph } from './graph.js';

const [JOB, POD] = ['jobs.batch default/job', 'pods default/pod'];
const waiting = job({ ...DELETING, finalizers: ['foregroundDeletion'] });
const orphaning = job({ ...DELETING, finalizers: ['orphan'] });
const child = pod([TO_JOB]);
const relabelled = pod([TO_JOB], { labels: { a: 'b' } });

function graphOf(objects: object[], kinds = KINDS) {
  const [cache, removed] = [cacheOf(...objects), []];
  const graph = new OwnerGraph(cache, (object) => removed.push(object));
  graph.learn({ kinds, unavailable: [] });
  return { graph, cache, removed };
}

it.each([
  ['no owner', undefined, true],
  ['an owner in its namespace, and a cluster-scoped one', [TO_JOB, TO_NODE], true],
  ['an owner under an old version', [{ ...TO_JOB, apiVersion: 'batch/v1beta1' }], true],
  ['an owner whose kind is in lower case', [{ ...TO_JOB, kind: 'job' }], true],
  ['one owner of two missing', [TO_JOB, { ...TO_NODE, name: 'other' }], false],
  ['an owner that was made again', [{ ...TO_JOB, uid: 'earlier' }], false],
  ['an owner of another group', [{ ...TO_JOB, apiVersion: 'example.com/v1' }], false],
])('whether the cache shows all owners of an object with %s', (_, references, shows) => {
  expect(graphOf([job(), node()]).graph.hasLivingOwners(pod(references))).toBe(shows);
});

it('finds dependents of every kind and namespace by the UID alone', () => {
  const [stray, sibling] = [pod([TO_JOB], { namespace: 'b' }), job({ ownerReferences: [TO_JOB] })];
  const { graph } = graphOf([stray, sibling, pod([{ ...TO_JOB, uid: 'earlier' }]), node()]);
  expect(graph.dependentsOf(job())).toEqual([
    { key: 'pods b/pod', kind: KINDS[0], object: stray },
    { key: JOB, kind: KINDS[2], object: sibling },
  ]);
});

const blocking = (reference: object) => ({ ...reference, blockOwnerDeletion: true });

it.each([
  ['a blocking reference', job(), pod([TO_NODE, blocking(TO_JOB)]), true],
  ['a plain reference', job(), pod([TO_JOB]), false],
  ['a reference that blocks another', job(), pod([blocking(TO_NODE), TO_JOB]), false],
  ['no references', job(), pod(), false],
  ['another namespace', job(), pod([blocking(TO_JOB)], { namespace: 'b' }), false],
  ['a cluster-scoped owner', node(), pod([blocking(TO_NODE)]), true],
  [
    'an owner that has no UID',
    job({ uid: undefined }),
    pod([blocking({ ...TO_JOB, uid: '' })]),
    true,
  ],
])('whether a dependent with %s holds its owner back', (_, owner, dependent, blocks) => {
  expect(graphOf([dependent]).graph.isBlocked(owner)).toBe(blocks);
});

it.each([
  [POD, { key: POD, kind: KINDS[0], object: child }],
  ['pods default/other', undefined],
  ['secrets default/pod', undefined],
])('the item behind the key %s', (key, item) => {
  expect(graphOf([child]).graph.item(key)).toEqual(item);
});

describe('discovery', () => {
  it.each([
    ['a kind with all three verbs', served('v1', 'Pod'), ['pods']],
    ['no kind that cannot be deleted', served('v1', 'Pod', { verbs: ['list', 'watch'] }), []],
    ['no kind that cannot be listed', served('v1', 'Pod', { verbs: ['delete', 'watch'] }), []],
    ['no kind that cannot be watched', served('v1', 'Pod', { verbs: ['delete', 'list'] }), []],
    ['no second version', served('v2', 'Pod', { preferred: false }), []],
    ['no events', served('v1', 'Event'), []],
    ['no events of the newer API', served('events.k8s.io/v1', 'Event'), []],
  ])('makes the graph follow %s', (_, kind, resources) => {
    const { graph } = graphOf([], [kind]);
    expect([...graph.stores.all.keys()]).toEqual(resources);
    expect(graph.kindOf(kind)).toBe(kind);
    expect(graph.kindOf({ ...kind, apiVersion: 'v9' })).toBeUndefined();
  });

  it.each([
    ['the same kinds', KINDS, false],
    ['a kind less', KINDS.slice(1), true],
    ['a version more', [...KINDS, served('batch/v2', 'Job', { preferred: false })], true],
  ])('tells whether %s is news', (_, kinds, news) => {
    expect(graphOf([]).graph.learn({ kinds, unavailable: [] })).toBe(news);
  });

  it.each([
    ['keeps the objects of an API that is down', ['batch/v1'], true],
    ['forgets those of one that is gone', ['other/v1'], false],
  ])('%s', (_, unavailable, kept) => {
    const { graph } = graphOf([job()]);
    graph.learn({ kinds: KINDS.slice(0, 2), unavailable });
    expect(graph.hasLivingOwners(child)).toBe(kept);
  });

  it('queues what the stores already hold, once for each kind', () => {
    const { graph } = graphOf([child, node(), job({ uid: 'new', ...DELETING })], KINDS.slice(1));
    const queue = listingQueue();
    graph.feed(queue);
    expect(queue.added).toEqual([]);
    graph.learn({ kinds: KINDS, unavailable: [] });
    graph.learn({ kinds: KINDS, unavailable: [] });
    expect(queue.added).toEqual([`${POD} in 500`]);
  });

  it('queues what was found before the queue started', () => {
    const queue = listingQueue();
    graphOf([orphaning, child]).graph.feed(queue);
    expect(queue.added).toEqual([JOB]);
  });
});

it.each([
  // The other objects, the one that changes before and after, and the keys that this queues.
  ['a dependent comes after its owner', [job()], undefined, child, []],
  ['a dependent comes before its owner', [], undefined, child, [`${POD} in 500`]],
  ['a dependent comes to a waiting owner', [waiting], undefined, child, [`${POD} in 500`]],
  ['an object gains a missing owner', [], pod(), child, [`${POD} in 500`]],
  ['a dependent is only relabelled', [waiting], child, relabelled, []],
  ['a dependent leaves a living owner', [job()], child, undefined, []],
  ['a dependent follows its owner', [], child, undefined, []],
  ['a dependent leaves a waiting owner', [waiting], child, undefined, [`${JOB} in 50`]],
  ['a dependent disowns a waiting owner', [waiting], child, pod(), [`${JOB} in 50`]],
  ['an owner comes', [child], undefined, job(), []],
  ['an owner is relabelled', [child], job(), job({ labels: { a: 'b' } }), []],
  ['an owner goes', [child], job(), undefined, [POD]],
  ['an owner begins to orphan', [child], job(), orphaning, [JOB]],
  ['an owner begins to wait', [child], job(), waiting, [JOB, POD]],
  ['an owner is first seen waiting', [child], undefined, waiting, [JOB, POD]],
  ['an owner goes on waiting', [child], waiting, { ...waiting }, [JOB]],
])('when %s', (_, others, before, after, queued) => {
  const { graph, cache, removed } = graphOf([...others, ...(before ? [before] : [])]);
  const queue = listingQueue();
  graph.feed(queue);
  queue.added.length = 0;
  cache.change(before, after);
  expect(queue.added).toEqual(queued);
  expect(removed).toEqual(after ? [] : [before]);
});
