import { expect, it } from 'vitest';
import { ago, DELETING, NOW, sample } from '../../../test/samples.js';
import { expiryStep, podRequestExpiry } from './expiry.js';

it.each([
  ['has expired', {}, NOW - 1, 'delete'],
  ['expires now', {}, NOW, 'delete'],
  ['has a moment left', {}, NOW + 1, { afterMs: 1 }],
  ['never expires', {}, Infinity, undefined],
  ['is already being deleted', DELETING, NOW - 1, undefined],
])('the step for an object that %s', (_, metadata, expiresAt, step) => {
  expect(expiryStep(sample('a', metadata), expiresAt, NOW)).toEqual(step);
});

it('a PodCertificateRequest lasts 15 minutes', () => {
  expect(podRequestExpiry(sample('a', { creationTimestamp: ago(15 * 60) }))).toBe(NOW);
});
