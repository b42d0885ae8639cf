import { expect, it } from 'vitest';
import { Node, Pod } from '../kinds/core.js';
import { Deployment } from '../kinds/workloads.js';
import { collectionPath, objectPath, selectionQuery, withQuery } from './paths.js';

it.each([
  ['/api/v1/pods', Pod, undefined],
  ['/api/v1/namespaces/ns/pods', Pod, 'ns'],
  ['/api/v1/nodes', Node, 'ns'],
  ['/apis/apps/v1/namespaces/ns/deployments', Deployment, 'ns'],
])('finds a collection at %s', (path, kind, namespace) => {
  expect(collectionPath(kind, namespace)).toBe(path);
});

it.each([
  ['/api/v1/nodes/a', Node, { name: 'a' }, undefined],
  ['/api/v1/nodes/..a%3Fb%23.', Node, { name: '..a?b#.' }, undefined],
  ['/api/v1/namespaces/ns/pods/a/status', Pod, { namespace: 'ns', name: 'a' }, 'status'],
])('finds an object at %s', (path, kind, name, subresource) => {
  expect(objectPath(kind, name, subresource)).toBe(path);
});

it.each(['', '.', '..', 'a/b', 'a%2Fb'])('refuses %j, which would name another path', (text) => {
  expect(() => objectPath(Node, { name: text })).toThrow('is not a valid name');
  expect(() => collectionPath(Pod, text)).toThrow('is not a valid name');
});

it('refuses a namespaced object without its namespace', () => {
  expect(() => objectPath(Pod, { name: 'a' })).toThrow('Pod "a" needs a namespace');
});

it.each([
  [undefined, '/p'],
  [{ a: undefined, b: '' }, '/p'],
  [{ a: 0, b: false, c: 'x&y' }, '/p?a=0&b=false&c=x%26y'],
  [selectionQuery({}), '/p'],
  [
    selectionQuery({ labelSelector: { matchLabels: { a: 'b' } }, fieldSelector: { c: 'd' } }),
    '/p?labelSelector=a%3Db&fieldSelector=c%3Dd',
  ],
])('adds the query %j', (query, path) => {
  expect(withQuery('/p', query)).toBe(path);
});
