import { Taints } from '@outtree/cloud-provider-api';
import { expect, it } from 'vitest';
import { node } from '../../../test/samples.js';
import { type Evidence, fateOf, missingLimit } from './fate.js';

const OURS = { providerID: 'x' };
const taints = (...keys: string[]) => ({ taints: keys.map((key) => ({ key })) });

it.each<[string, object, Partial<Evidence>, string]>([
  ['is unknown', OURS, {}, 'delete'],
  ['is unknown, and never initialised', taints('other', Taints.uninitialized), {}, 'delete'],
  ['may be outside the cloud', {}, {}, 'keep'],
  ['may be outside the cloud, whatever its taints', taints('other'), {}, 'keep'],
  ['was unknown only once', OURS, { confirmed: false }, 'keep'],
  ['may be too new to show', OURS, { now: 1099 }, 'keep'],
  ['is terminated', OURS, { state: 'terminated', confirmed: false, now: 1000 }, 'delete'],
  ['is stopped', OURS, { state: 'shutdown' }, 'taint'],
  ["is another cloud's", OURS, { state: 'foreign' }, 'keep'],
])('the fate of a Node whose machine %s', (_, spec, evidence, fate) => {
  const created = node({ creationTimestamp: '1970-01-01T00:00:01Z' }, spec);
  const usual = { state: 'not-found', confirmed: true, now: 1100, graceMs: 100 } as const;
  expect(fateOf(created, { ...usual, ...evidence })).toBe(fate);
});

it.each([
  [1, 2],
  [59, 2],
  [60, 3],
  [5000, 250],
])('of %i Nodes, %i may be missing at once', (count, limit) => {
  expect(missingLimit(count)).toBe(limit);
});
