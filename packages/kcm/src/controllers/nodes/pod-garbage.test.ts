import { expect, it } from 'vitest';
import { nodeWith } from '../../../test/nodes.js';
import { ago, namesOf, podWith } from '../../../test/samples.js';
import type { PodView } from '../../views/pods.js';
import { isOutOfService, surplusPods } from './pod-garbage.js';

const pod = (name: string, age: number, phase = 'Failed', reason?: string) =>
  podWith({}, { phase, reason }, { name, creationTimestamp: ago(age) }) as unknown as PodView;
const three = [pod('a', 1), pod('b', 3), pod('c', 2)];

it.each([
  ['no threshold', three, 0, []],
  ['fewer than the threshold', three, 4, []],
  ['as many as the threshold', three, 3, []],
  ['more, oldest first', three, 1, ['b', 'c']],
  ['an evicted pod', [pod('a', 2), pod('b', 1, 'Failed', 'Evicted'), pod('c', 3)], 1, ['b', 'c']],
  ['two evicted pods', [1, 2].map((age) => pod(`${age}`, age, 'Failed', 'Evicted')), 1, ['2']],
  ['a success called evicted', [pod('a', 2), pod('b', 1, 'Succeeded', 'Evicted')], 1, ['a']],
  ['pods of one age', [pod('b', 1), pod('a', 1)], 1, ['a']],
])('the finished pods to delete with %s', (_, pods, threshold, names) => {
  expect(namesOf(surplusPods(pods, threshold))).toEqual(names);
});

const RETIRED = ['other', 'node.kubernetes.io/out-of-service'];
const node = (keys: string[] | undefined, status: string) =>
  nodeWith({ Ready: status }, { taints: keys?.map((key) => ({ key })) });

it.each([
  ['has the taint and is not ready', node(RETIRED, 'Unknown'), true],
  ['has the taint but is ready', node(RETIRED, 'True'), false],
  ['has another taint', node(['other'], 'Unknown'), false],
  ['has no taints', node(undefined, 'Unknown'), false],
  ['is gone', undefined, false],
])('whether a Node that %s is out of service', (_, given, is) => {
  expect(isOutOfService(given)).toBe(is);
});
