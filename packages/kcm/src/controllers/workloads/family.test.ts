import { expect, it } from 'vitest';
import { ago, DELETING, podWith, sample } from '../../../test/samples.js';
import { claimantsIn, podChanged, selectorOf } from './family.js';

const ready = (status: string, age: number) => ({
  conditions: [{ type: 'Ready', status, lastTransitionTime: ago(age) }],
});

it.each([
  ['a new phase', {}, { phase: 'Failed' }, {}, true],
  ['becoming ready', {}, ready('True', 1), {}, true],
  ['becoming unready', ready('True', 1), ready('False', 1), {}, true],
  ['a lapse that the watch missed', ready('True', 9), ready('True', 1), {}, true],
  ['staying ready', ready('True', 1), ready('True', 1), {}, false],
  ['staying unready', ready('False', 9), ready('False', 1), {}, false],
  ['its deletion', {}, {}, DELETING, true],
  ['a label', {}, {}, { labels: { a: 'b' } }, true],
  ['an owner', {}, {}, { ownerReferences: [{}] }, true],
  ['an annotation', {}, {}, { annotations: { a: 'b' } }, false],
])("whether a pod's workload cares about %s", (_, before, after, metadata, matters) => {
  expect(podChanged(podWith({}, before), podWith({}, after, metadata))).toBe(matters);
});

it.each([
  ['its controller', 'Job', 'default/own'],
  ['nobody if another kind controls it', 'ReplicaSet', undefined],
  ['those that select it if it is an orphan', undefined, ['default/adopter']],
])('a child wakes %s', (_, kind, keys) => {
  const jobs = {
    kind: { group: 'batch', kind: 'Job', namespaced: true },
    get: () => undefined,
    selecting: () => [sample('adopter')],
  };
  const ownerReferences = kind && [{ apiVersion: 'batch/v1', kind, name: 'own', controller: true }];
  expect(claimantsIn(jobs, selectorOf)(sample('pod', { ownerReferences }))).toEqual(keys);
});

it('a child wakes the controller whose UID it names under a mistaken group', () => {
  const job = sample('own', { uid: '1' });
  const jobs = { kind: { group: 'batch', kind: 'Job', namespaced: true }, get: () => job };
  const owner = { apiVersion: 'v1', kind: 'Job', name: 'own', uid: '1', controller: true };
  const child = sample('pod', { ownerReferences: [owner] });
  expect(claimantsIn(jobs, selectorOf)(child)).toBe('default/own');
});
