import { expect, it } from 'vitest';
import { P256, sampleCa } from '../../../../test/pki.js';
import { ago, DELETING, NOW, sample } from '../../../../test/samples.js';
import { toBase64 } from '../base64.js';
import { withVerdict } from './request.js';
import { awaitsApproval, awaitsCertificate, entitlingRights, isSpent } from './stages.js';

const HOUR = 3600;
const spec = {
  signerName: 'kubernetes.io/kube-apiserver-client-kubelet',
  username: 'system:node:a',
};

/** It was made, and got these conditions, so many seconds ago. */
function request(types: string[], certificate?: string, age = 0) {
  const conditions = types.map((type) => ({ type, lastUpdateTime: ago(age) }));
  const status = { certificate, conditions: types.length > 0 ? conditions : undefined };
  return sample('a', { creationTimestamp: ago(age) }, { spec, status });
}

it.each([
  [[], undefined, true, false],
  [[], 'issued', false, false],
  [['Approved'], undefined, false, true],
  [['Approved'], 'issued', false, false],
  [['Denied'], undefined, false, false],
  [['Approved', 'Denied'], undefined, false, false],
  [['Approved', 'Failed'], undefined, false, false],
])(
  '%j with certificate %s awaits approval (%s) or signing (%s)',
  (types, issued, approve, sign) => {
    expect(awaitsApproval(request(types, issued))).toBe(approve);
    expect(awaitsCertificate(request(types, issued))).toBe(sign);
  },
);

it.each(['kubelet-serving', 'kube-apiserver-client'])('nothing for %s is approved', (signer) => {
  expect(awaitsApproval({ spec: { signerName: `kubernetes.io/${signer}` }, status: {} })).toBe(
    false,
  );
});

it.each([
  ['its own name', ['system:node:a'], ['selfnodeclient', 'nodeclient']],
  ["another node's name", ['system:node:b'], ['nodeclient']],
  ['no name', undefined, ['nodeclient']],
])('the rights that entitle a node to %s', (_, commonName, rights) => {
  expect(entitlingRights(request([]), { commonName })).toEqual(rights);
});

it.each([[[]], [['Approved']]])('a verdict is added to %j', (types) => {
  const verdict = { type: 'Failed', reason: 'Because', message: 'Why' };
  const before = request(types);
  const conditions = [
    ...types.map((type) => ({ type, lastUpdateTime: ago(0) })),
    { ...verdict, status: 'True', lastUpdateTime: ago(0) },
  ];
  expect(withVerdict(before, verdict, NOW)).toEqual({ ...before, status: { conditions } });
});

it.each([
  ['pending', [], undefined, 24 * HOUR],
  ['denied', ['Denied'], undefined, HOUR],
  ['failed', ['Approved', 'Failed'], undefined, HOUR],
  ['issued', ['Approved'], 'unreadable', HOUR],
  ['denied with a certificate', ['Denied'], 'unreadable', HOUR],
  ['failed with a certificate', ['Failed'], 'unreadable', HOUR],
])('a request that is %s goes after its time', (_, types, certificate, seconds) => {
  expect(isSpent(request(types, certificate, seconds), NOW)).toBe(false);
  expect(isSpent(request(types, certificate, seconds + 1), NOW)).toBe(true);
});

it('a request that is being deleted is left alone', () => {
  const old = sample('a', { creationTimestamp: ago(999 * HOUR), ...DELETING });
  expect(isSpent(old, NOW)).toBe(false);
});

it('an approved request waits for its signer for ever', () => {
  expect(isSpent(request(['Approved'], undefined, 999 * HOUR), NOW)).toBe(false);
});

it.each([
  ['Approved', NOW - 1000, true],
  ['Approved', NOW, false],
  ['Other', NOW - 1000, false],
])(
  'a new request that is %s, with a certificate until %i, goes: %s',
  async (type, notAfter, goes) => {
    const { certificate } = await sampleCa(P256, { notAfter });
    expect(isSpent(request([type], toBase64(certificate.toString())), NOW)).toBe(goes);
  },
);
