import { expect, it } from 'vitest';
import { claimedSpec, expiryOf, isFreeFor } from './lease-terms.js';

const [THEN, NOW] = ['1970-01-01T00:00:00.000000Z', '1970-01-01T00:00:05.000000Z'];
const heldBy = (holderIdentity?: string) => ({
  spec: {
    holderIdentity,
    leaseDurationSeconds: 15,
    acquireTime: THEN,
    renewTime: THEN,
    leaseTransitions: 3,
  },
});

it.each([
  ['was never seen', undefined, 0, true],
  ['has no holder', heldBy(), 0, true],
  ['was released', heldBy(''), 0, true],
  ['is ours', heldBy('us'), 0, true],
  ['is about to expire', heldBy('them'), 14_999, false],
  ['has expired', heldBy('them'), 15_000, true],
  ['has no duration', { spec: { holderIdentity: 'them' } }, 0, true],
])('whether a Lease that %s is free', (_, lease, unchangedMs, free) => {
  expect(isFreeFor('us', lease, 60_000, 60_000 + unchangedMs)).toBe(free);
});

it('waits for no Lease that was never seen', () => {
  expect(expiryOf(undefined, 7)).toBe(7);
});

it.each([
  ['creates', undefined, NOW, 0],
  ['renews', heldBy('us'), THEN, 3],
  ['takes over', heldBy('them'), NOW, 4],
  ['fills in', { spec: {} }, NOW, 1],
])('%s a Lease', (_, current, acquireTime, leaseTransitions) => {
  expect(claimedSpec('us', current, 2100, 5000)).toEqual({
    holderIdentity: 'us',
    leaseDurationSeconds: 3,
    renewTime: NOW,
    acquireTime,
    leaseTransitions,
  });
});
