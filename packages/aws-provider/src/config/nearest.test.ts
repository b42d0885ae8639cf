import { expect, test } from 'vitest';
import { nearest } from './nearest.js';

test.each([
  ['vpc', 'VPC'],
  ['Regoin', 'Region'],
  ['SubnetIDs', 'SubnetID'],
  ['Subnet', 'SubnetID'],
  ['RoleARM', 'RoleARN'],
  ['ourceARN', 'SourceARN'],
  ['kubernetes-cluster-i-d', 'KubernetesClusterID'],
  ['Reg', undefined],
  ['Colour', undefined],
])('takes %s for %s', (typed, meant) => {
  const known = ['VPC', 'Region', 'SubnetID', 'RoleARN', 'SourceARN', 'KubernetesClusterID'];
  expect(nearest(typed, known)).toBe(meant);
});

test.each([
  ['kitten', 'sitting', 3],
  ['abc', 'xxabc', 2],
  ['xxabc', 'abc', 2],
  ['ab', 'xxac', 3],
  ['abcd', 'bcde', 2],
  ['', 'ab', 2],
])('%j is as far from %j as %i edits', (typed, name, distance) => {
  expect(nearest(typed, [name], distance)).toBeUndefined();
  expect(nearest(typed, [name], distance + 1)).toBe(name);
});

test('takes the first of two that are as near', () => {
  expect(nearest('ab', ['ax', 'xb'])).toBe('ax');
});
