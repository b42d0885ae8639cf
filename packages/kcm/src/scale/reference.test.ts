import { expect, it } from 'vitest';
import { served } from '../../test/owners.js';
import { kindReferredTo } from './reference.js';

const KINDS = [
  served('v1', 'Service'),
  served('apps/v1', 'StatefulSet'),
  served('example.com/v2', 'DB'),
  served('example.com/v1', 'DB'),
  served('example.com/v1', 'Db'),
];

it.each([
  ['apps/v1', 'StatefulSet', 1],
  ['apps/v1', 'statefulset', 1],
  ['apps/v1', 'Statefulset', 1],
  ['apps/v1beta2', 'StatefulSet', 1],
  ['apps/', 'StatefulSet', 1],
  [undefined, 'service', 0],
  ['/v1', 'Service', 0],
  ['example.com/v1', 'DB', 2],
  ['example.com/v1', 'Db', 4],
  [undefined, 'StatefulSet', -1],
  ['apps', 'StatefulSet', -1],
  ['apps/v1', 'statefulsets', -1],
])('%s %s refers to the kind at %i', (apiVersion, kind, position) => {
  expect(kindReferredTo(KINDS, { apiVersion, kind, name: 'a' })).toBe(KINDS[position]);
});
