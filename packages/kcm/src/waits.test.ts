import type { KubeObject } from '@outtree/controller-framework';
import { expect, it } from 'vitest';
import { listed, refusalWait } from './waits.js';

const owner = { metadata: { namespace: 'shop' } } as KubeObject;

it.each([
  [
    'pods "a" is forbidden: exceeded quota: small.v2, requested: pods=1',
    /quota small\.v2,/,
    ['small.v2'],
  ],
  ['pods "a" is forbidden: failed quota: cpu: must specify limits.cpu', /quota cpu,/, ['cpu']],
  ['Internal error occurred: failed calling webhook "a.example.com"', /failurePolicy/, []],
  ['admission webhook "a.example.com" denied the request', /is admitted/, []],
  ['the server is currently unable to handle the request', /^$/, []],
])('finds the remedy for: %s', (message, expected, quotas) => {
  const { remedy = '', objects = [] } = refusalWait(owner, message);
  expect(remedy).toMatch(expected);
  expect(objects).toMatchObject(quotas.map((name) => ({ namespace: 'shop', name })));
});

it('counts the names that it leaves out', () => {
  expect(listed('a b c d e f g'.split(' '))).toBe('a, b, c, d, e and 2 more');
});
