import { expect, it } from 'vitest';
import { objectOf } from '../../test/sample-objects.js';
import { Pod } from '../kinds/core.js';
import {
  annotationOf,
  controllerOf,
  hasFinalizer,
  isDeleting,
  keyOf,
  labelOf,
  splitKey,
} from './object.js';

it.each([
  [{ namespace: 'ns', name: 'a' }, 'ns/a'],
  [{ name: 'a' }, 'a'],
])('gives %j the key %s', (name, key) => {
  expect([keyOf(name), keyOf({ metadata: name }), splitKey(key)]).toEqual([key, key, name]);
});

it.each([
  [{}, undefined, undefined],
  [{ metadata: { labels: { a: 'label' }, annotations: { a: 'note' } } }, 'label', 'note'],
])('reads a label and an annotation of %j', (object, label, annotation) => {
  expect([labelOf(object, 'a'), annotationOf(object, 'a')]).toEqual([label, annotation]);
});

it.each([
  [{}, false, false],
  [{ finalizers: ['other'], deletionTimestamp: '1970-01-01T00:00:00Z' }, true, false],
  [{ finalizers: ['other', 'ours'] }, false, true],
])('whether an object with %j is being deleted, and has our finalizer', (metadata, is, has) => {
  const pod = objectOf(Pod, 'a', metadata);
  expect([isDeleting(pod), hasFinalizer(pod, 'ours')]).toEqual([is, has]);
});

const owner = (uid: string, controller?: boolean) => ({
  apiVersion: 'v1',
  kind: 'Node',
  name: uid,
  uid,
  controller,
});

it.each([
  ['no owners', undefined, undefined],
  ['none that controls', [owner('a'), owner('b', false)], undefined],
  ['one that controls', [owner('a'), owner('b', true)], 'b'],
])('the controller of an object with %s', (_, ownerReferences, uid) => {
  expect(controllerOf({ metadata: { ownerReferences } })?.uid).toBe(uid);
});
