import { expect, test } from 'vitest';
import { context, service } from '../../../test/samples.js';
import { buildModel, isServed } from './model.js';

test.each([
  ['external', false],
  ['nlb-ip', false],
  ['nlb', true],
  ['other', true],
])('serves the type %s: %s', (type, served) => {
  expect(isServed(service({ type }))).toBe(served);
});

test.each([
  ['nlb', 'network'],
  ['', 'classic'],
  ['NLB', 'classic'],
])('takes the type %j for %s, as upstream does', (type, kind) => {
  expect(buildModel(service({ type }), context()).kind).toBe(kind);
});
