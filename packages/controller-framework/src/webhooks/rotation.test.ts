import { expect, it } from 'vitest';
import { bundleOf, type Keyring, rotationOf } from './rotation.js';

const DAY_MS = 86_400_000;
const aged = (cert: string, days: number) => ({ cert, key: '', expiresAt: (365 - days) * DAY_MS });
const ring = (served?: number, next?: number): Keyring => ({
  previous: 'P',
  served: served === undefined ? undefined : aged('S', served),
  next: next === undefined ? undefined : aged('N', next),
});

// The ages of the served and the next certificate in days, and then what is kept and what is served.
it.each<[number | undefined, number | undefined, boolean, string?, string?, string?]>([
  [undefined, undefined, true, 'NoUsableCertificate', '', undefined],
  [undefined, 1, false, 'NoUsableCertificate', 'N', 'N'],
  [365, 245, false, 'NoUsableCertificate', 'N', 'N'],
  [400, 365, true, 'NoUsableCertificate', '', undefined],
  [1, undefined, false, 'NoNextCertificate', 'PS', 'S'],
  [1, 365, true, 'NoNextCertificate', 'PS', 'S'],
  [0, 0, true],
  [239, 119, true],
  [240, 120, true, 'CertificateAged', 'SN', 'N'],
  [364, 244, false],
  [334, 1, true],
  [335, 1 / 24, true, 'CertificateAged', 'SN', 'N'],
  [350, 1 / 25, true],
])('at %s and %s days, trusted %s: %s', (served, next, isTrusted, ...[reason, kept, cert]) => {
  const rotation = rotationOf(ring(served, next), isTrusted, 0);
  expect([
    rotation?.reason,
    rotation && bundleOf(rotation.kept),
    rotation?.kept.served?.cert,
  ]).toEqual([reason, kept, cert]);
});

it('trusts the previous, the served and the next certificate', () => {
  expect(bundleOf(ring(1, 1))).toBe('PSN');
});
