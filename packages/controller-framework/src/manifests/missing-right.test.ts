import { expect, it } from 'vitest';
import { Pod } from '../kinds/core.js';
import { remedyFor } from './missing-right.js';

it.each([
  ['cannot get resource "pods" in API group "" in the namespace "a"', "allow('get', Pod)"],
  [
    'cannot create resource "pods/eviction" in API group ""',
    "allow('create', Pod, { subresource: 'eviction' })",
  ],
  [
    'cannot list resource "pods" in API group "metrics.k8s.io" at the cluster scope',
    "allow('list', { group: 'metrics.k8s.io', plural: 'pods' })",
  ],
  ['cannot get resource "nodes" in API group ""', "allow('get', { group: '', plural: 'nodes' })"],
  ['cannot set blockOwnerDeletion if', "{ subresource: 'finalizers' }"],
  ['cannot set an ownerRef on', "allow('delete',"],
  ['is attempting to grant RBAC permissions not currently held', 'all that the role grants'],
])('%s', (refusal, advice) => {
  expect(remedyFor(refusal, [Pod])).toContain(advice);
});

it('has nothing to say of a refusal by admission', () => {
  expect(remedyFor('pods "a" is forbidden: exceeded quota: q', [Pod])).toBeUndefined();
});
