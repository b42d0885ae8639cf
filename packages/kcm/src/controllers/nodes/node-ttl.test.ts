import { expect, it } from 'vitest';
import { ttlFor } from './node-ttl.js';

it('steps the TTL up and down at different sizes', () => {
  expect([
    ttlFor(100, '0'),
    ttlFor(101, '0'),
    ttlFor(90, '15'),
    ttlFor(89, '15'),
    ttlFor(5000, undefined),
  ]).toEqual(['0', '15', '15', '0', '300']);
});

it.each([
  ['+015', '+015'],
  ['15s', '15'],
])('among 200 Nodes, the TTL %s becomes %s', (current, ttl) => {
  expect(ttlFor(200, current)).toBe(ttl);
});
