import { createHmac } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { echoingCache, NOW, sample } from '../../../../test/samples.js';
import { toBase64 } from '../base64.js';
import { withSignatures } from './signatures.js';
import { bootstrapTokensIn, readBootstrapToken } from './tokens.js';

const signing = { id: 'abc123', secret: '0123456789abcdef' };

function read(fields: Record<string, string>, id = signing.id, name = `bootstrap-token-${id}`) {
  const all = {
    'token-id': id,
    'token-secret': signing.secret,
    'usage-bootstrap-signing': 'true',
    ...fields,
  };
  const data = Object.fromEntries(Object.entries(all).map(([key, text]) => [key, toBase64(text)]));
  return readBootstrapToken(sample(name, {}, { data }));
}

describe('a bootstrap token', () => {
  it('is a Secret of its type in kube-system', () => {
    expect(bootstrapTokensIn(echoingCache)).toMatchObject({
      namespace: 'kube-system',
      fieldSelector: { type: 'bootstrap.kubernetes.io/token' },
    });
    expect(read({})).toEqual({ expiresAt: Infinity, signing });
    expect(readBootstrapToken(sample('empty'))).toEqual({ expiresAt: Infinity });
  });

  it.each<[string, ...Parameters<typeof read>]>([
    ['is not meant to', { 'usage-bootstrap-signing': 'True' }],
    ['has no secret', { 'token-secret': '' }],
    ['has a short ID', {}, 'abc12'],
    ['has a long ID', {}, 'abc1234'],
    ['has capitals in its ID', {}, 'ABC123'],
    ['is named for another ID', {}, 'abc123', 'bootstrap-token-xyz789'],
  ])('signs nothing if it %s', (_, ...token) => {
    expect(read(...token).signing).toBeUndefined();
  });

  it.each([
    ['2026-01-01T12:00:00Z', NOW],
    ['2026-01-01T14:00:00+02:00', NOW],
    ['2026-01-01T12:00:00.25Z', NOW + 250],
    ['2026-01-01T12:00:00,25Z', NOW + 250],
    ['2026-01-01T12:00:00Z\n', 0],
    ['2026-01-01T12:00:00Z\0', 0],
    ['+002026-01-01T12:00:00Z', 0],
    ['2026-01-01T12:00:00', 0],
    ['2026-13-01T12:00:00Z', 0],
    ['2026-02-30T12:00:00Z', 0],
    ['2026-01-01T24:00:00Z', 0],
    ['2026-01-02T01:00:00+13:00', NOW],
    ['2026-01-01T12:00:00+99:00', 0],
    ['tomorrow', 0],
  ])('with the expiration %j expires at %i', (expiration, time) => {
    expect(read({ expiration }).expiresAt).toBe(time);
  });
});

describe('cluster-info', () => {
  const stale = { other: 'kept', 'jws-kubeconfig-old000': 'x' };

  it('gets a detached JWS from each signing token, and loses the others', () => {
    const header = Buffer.from('{"alg":"HS256","kid":"abc123"}').toString('base64url');
    const mac = createHmac('sha256', signing.secret).update(`${header}.Pz8_`).digest('base64url');
    expect(withSignatures({ ...stale, kubeconfig: '???' }, [{}, { signing }])).toEqual({
      other: 'kept',
      kubeconfig: '???',
      'jws-kubeconfig-abc123': `${header}..${mac}`,
    });
  });

  it('is left alone without a kubeconfig', () => {
    expect(withSignatures(stale, [{ signing }])).toEqual(stale);
  });
});
