import { expect, it } from 'vitest';
import { NOW, podWith, samplePod } from '../../../test/samples.js';
import { isAvailable, nextAvailableAt } from './availability.js';
import { revisionHash } from './hash.js';

it.each([
  ['is ready', samplePod('a', { age: -5 }), undefined, true, Infinity],
  ['is not ready', samplePod('a', { ready: false }), 10, false, Infinity],
  ['has been ready for long enough', samplePod('a', { age: 10 }), 10, true, Infinity],
  ['has a second to go', samplePod('a', { age: 9 }), 10, false, NOW + 1000],
  ['has no conditions', podWith(), 0, false, Infinity],
  [
    'is ready since no one knows',
    podWith({}, { conditions: [{ type: 'Ready', status: 'True' }] }),
    1,
    false,
    Infinity,
  ],
])('the availability of a pod that %s', (_, pod, minReadySeconds, available, next) => {
  expect(isAvailable(pod, minReadySeconds, NOW)).toBe(available);
  expect(nextAvailableAt([pod], minReadySeconds, NOW)).toBe(next);
});

it('hashes a revision with FNV-1, in the letters that Kubernetes allows', () => {
  // FNV-1 of "a0" is 1886858602, and of "a1" 1886858603.
  expect([revisionHash('a'), revisionHash('a', 1)]).toEqual(['5ddbd9db46', '5ddbd9db47']);
});
