import { expect, it } from 'vitest';
import { holding, job } from '../../../test/jobs.js';
import { ago, DELETING, NOW } from '../../../test/samples.js';
import { expiryOf } from './finished.js';

const ended = (type: string, status = 'True') =>
  holding(type, { status, lastTransitionTime: ago(10) });

it.each([
  ['is complete', 60, ended('Complete'), {}, NOW + 50_000],
  ['has failed', 0, ended('Failed'), {}, NOW - 10_000],
  ['has no time to live', undefined, ended('Complete'), {}, Infinity],
  ['is still running', 0, {}, {}, Infinity],
  ['is about to fail', 0, ended('FailureTarget'), {}, Infinity],
  ['is not complete', 0, ended('Complete', 'False'), {}, Infinity],
  ['ended at an unknown time', 0, holding('Complete'), {}, Infinity],
  [
    'ended past the year 9999',
    0,
    holding('Complete', { lastTransitionTime: '10000-01-01T00:00:00Z' }),
    {},
    Infinity,
  ],
  ['is being deleted', 0, ended('Complete'), DELETING, Infinity],
])('the expiry of a Job that %s', (_, ttlSecondsAfterFinished, status, metadata, time) => {
  expect(expiryOf(job({ ttlSecondsAfterFinished }, status, metadata))).toBe(time);
});
