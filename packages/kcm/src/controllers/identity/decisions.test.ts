import { createPublicKey, generateKeyPairSync, verify } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { projectPod } from '../../views/pods.js';
import { toBase64 } from './base64.js';
import { readBootstrapToken } from './bootstrap/tokens.js';
import { isSpent } from './certificates/cleaner.js';
import { validityOf } from './certificates/policy.js';
import { signLegacyToken } from './tokens/legacy-token.js';
import { DAY_MS, retirementOf } from './tokens/retirement.js';

const NOW = Date.parse('2030-06-15T12:00:00Z');
const HOUR_MS = 3_600_000;

describe('a generated token, with a period of ten days', () => {
  const decide = (labels = {}, use = {}, creationTimestamp = '2020-01-01T00:00:00Z') =>
    retirementOf({ metadata: { name: 'token', labels, creationTimestamp } } as never, {
      account: { metadata: {}, secrets: [{ name: 'token' }] } as never,
      pods: () => [],
      trackedSince: '2020-01-01',
      periodMs: 10 * DAY_MS,
      now: NOW,
      ...use,
    });

  it.each([
    ['last-used', '2030-06-05', 'keep'],
    ['last-used', '2030-06-04', 'invalidate'],
    ['last-used', '', 'keep'],
    ['invalid-since', '2030-06-05', 'keep'],
    ['invalid-since', '2030-06-04', 'delete'],
    ['invalid-since', '2020', 'invalidate'],
  ])('with %s "%s": %s', (label, day, expected) => {
    expect(decide({ [`kubernetes.io/legacy-token-${label}`]: day })).toBe(expected);
  });

  it('stays while it is new, or use was not tracked for a period', () => {
    expect(decide({}, {}, '2030-06-06T00:00:00Z')).toBe('keep');
    expect(decide({}, { trackedSince: '2030-06-05' })).toBe('keep');
    expect(decide({}, { trackedSince: undefined })).toBe('keep');
  });

  it.each([
    { imagePullSecrets: [{ name: 'token' }] },
    { initContainers: [{ envFrom: [{ secretRef: { name: 'token' } }] }] },
    { ephemeralContainers: [{ env: [{ valueFrom: { secretKeyRef: { name: 'token' } } }] }] },
    { volumes: [{ secret: { secretName: 'token' } }] },
    { volumes: [{ csi: { nodePublishSecretRef: { name: 'token' } } }] },
    { volumes: [{ iscsi: { secretRef: { name: 'token' } } }] },
  ])('stays for a pod with %j', (spec) => {
    const pod = projectPod({ spec: { containers: [], ...spec }, status: {} } as never);
    expect(decide({}, { pods: () => [pod] })).toBe('keep');
  });
});

it.each([
  ['P-384', 384],
  ['P-521', 512],
])('signs a token with a key on %s', (name, hashBits) => {
  const { privateKey: key } = generateKeyPairSync('ec', { namedCurve: name });
  const account = { metadata: { namespace: 'a', name: 'b', uid: 'c' } } as never;
  const [header, claims, signature] = signLegacyToken(
    { key, curve: { name, hashBits } },
    account,
    'd',
  ).split('.');
  expect(JSON.parse(Buffer.from(header!, 'base64url').toString())).toHaveProperty(
    'alg',
    `ES${hashBits}`,
  );
  const verifier = { key: createPublicKey(key), dsaEncoding: 'ieee-p1363' } as const;
  expect(
    verify(
      `sha${hashBits}`,
      Buffer.from(`${header}.${claims}`),
      verifier,
      Buffer.from(signature!, 'base64url'),
    ),
  ).toBe(true);
});

it.each([
  ['', Infinity],
  ['2030-06-15T14:00:00+02:00', NOW],
  ['2030-06-15T12:00:00Z\n', 0],
  ['2030-13-15T12:00:00Z', 0],
  ['tomorrow', 0],
])('reads the expiration %j of a bootstrap token', (text, expected) => {
  const secret = { metadata: {}, data: { expiration: toBase64(text) } };
  expect(readBootstrapToken(secret as never).expiresAt).toBe(expected);
});

it.each([
  [undefined, 1000, 24 * HOUR_MS - 300_000],
  [1, 1000, 600_000],
  [3600, 1000, HOUR_MS],
  [8 * 3600, 1000, 8 * HOUR_MS - 300_000],
  [undefined, 2, 2 * HOUR_MS],
])('gives a request for %s s, from a CA with %d h left, %d ms', (seconds, caHours, expectedMs) => {
  const limits = { longestMs: 24 * HOUR_MS, caExpiresAt: NOW + caHours * HOUR_MS };
  expect(validityOf(seconds, limits, NOW + 999)).toEqual({
    notBefore: NOW - 300_000,
    notAfter: NOW + expectedMs,
  });
});

it.each([
  [undefined, 23, false],
  [undefined, 25, true],
  ['Failed', 0.9, false],
  ['Failed', 1.1, true],
  ['Approved', 25, false],
])('judges a request that has been %s for %d h', (type, hours, expected) => {
  const time = new Date(NOW - hours * HOUR_MS).toISOString();
  const status = { conditions: type ? [{ type, lastUpdateTime: time }] : undefined };
  expect(isSpent({ metadata: { creationTimestamp: time }, status } as never, NOW)).toBe(expected);
});
