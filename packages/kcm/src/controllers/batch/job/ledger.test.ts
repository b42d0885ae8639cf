import type { Job } from '@outtree/controller-framework/kinds';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { holding, INDEXED, job, onFailure, podsOf } from '../../../../test/jobs.js';
import { ago, DELETING, namesOf, NOW } from '../../../../test/samples.js';
import { conclude, recordOutcomes } from './ledger.js';
import { surveyJob } from './survey.js';

const FAILURE = { success: false, reason: 'Why', message: 'Because' };
const SUCCESS = { ...FAILURE, success: true };
const PER_INDEX = { ...INDEXED, backoffLimitPerIndex: 1 };
const record = (owner: object, pods: string, pass = {}) =>
  recordOutcomes(surveyJob(owner, podsOf(pods)), { created: 0, deleted: [], now: NOW, ...pass });

it('counts each pod once, wherever its passes are cut off', () => {
  fc.assert(
    fc.property(fc.array(fc.boolean()), fc.array(fc.nat(3)), (outcomes, releasesPerPass) => {
      let pods = podsOf(outcomes.map((good, n) => `${good ? 'done' : 'failed'}${n}`).join(' '));
      let status: Job['status'] = {};
      for (const count of [...releasesPerPass, Infinity, 0]) {
        const recorded = recordOutcomes(surveyJob(job({}, status), pods), {
          verdict: undefined,
          created: 0,
          deleted: [],
          now: NOW,
        });
        status = recorded.status;
        pods = pods.filter((each) => !recorded.release.slice(0, count).includes(each));
      }
      const good = outcomes.filter(Boolean).length;
      expect([status.succeeded ?? 0, status.failed ?? 0]).toEqual([good, outcomes.length - good]);
    }),
    { seed: 1 },
  );
});

it.each([
  // Then the pods that are released, and those that are recorded as succeeded and as failed.
  [
    'ended pods',
    job(),
    'done failed going running -done',
    undefined,
    'done failed going',
    'done',
    'failed going',
  ],
  ['an ignored failure', job(onFailure('Ignore')), 'failed', undefined, 'failed', '', ''],
  ['the pods of a failing Job', job(), 'running', FAILURE, 'running', '', 'running'],
  ['the pods of a succeeding Job', job(), 'running', SUCCESS, 'running', '', ''],
  ['the pods of a deleted Job', job({}, {}, DELETING), 'running', undefined, 'running', '', ''],
  [
    'indexed pods',
    job(INDEXED),
    'done@0 failed@1 failed@9',
    undefined,
    'done@0 failed@1 failed@9',
    '',
    'failed@1',
  ],
  [
    'a failure until its successor exists',
    job(PER_INDEX),
    'failed@0 failed@1 running@1',
    undefined,
    'failed@1',
    '',
    'failed@1',
  ],
  [
    'a pod that succeeds after it was given up',
    job({}, { uncountedTerminatedPods: { failed: ['done'] } }),
    'failed done',
    undefined,
    'done failed',
    '',
    'done failed',
  ],
])('accounts for %s', (_, owner, pods, verdict, ...expected) => {
  const { release, status, hasMore } = record(owner, pods, { verdict });
  const { succeeded, failed } = status.uncountedTerminatedPods!;
  expect([namesOf(release), succeeded, failed].map((names) => names?.join(' '))).toEqual(expected);
  expect(hasMore).toBe(false);
});

it('releases at most 500 pods in a pass', () => {
  expect(record(job(), 'done '.repeat(501))).toMatchObject({
    hasMore: true,
    release: { length: 500 },
  });
});

it('counts the pods that this pass made and deleted', () => {
  const { status } = record(job(), 'running1 running2 pending1 pending2 going', {
    created: 4,
    deleted: podsOf('running1 pending1'),
  });
  expect(status).toMatchObject({ active: 6, ready: 1, terminating: 3 });
});

it.each([
  [{}, 'done', undefined, undefined, undefined],
  [INDEXED, 'done@0 done@2', 2, '0,2', undefined],
  [PER_INDEX, 'failed@1+1', undefined, undefined, '1'],
])('lists the indexes under %j', (spec, pods, ...expected) => {
  const { succeeded, completedIndexes, failedIndexes } = record(job(spec), pods).status;
  expect([succeeded, completedIndexes, failedIndexes]).toEqual(expected);
});

const running = { startTime: ago(9) };
it.each([
  ['starts', job(), undefined, ago(0), undefined],
  ['goes on', job({}, running), undefined, ago(9), undefined],
  [
    'is made suspended',
    job({ suspend: true }),
    undefined,
    undefined,
    'Suspended True JobSuspended',
  ],
  [
    'is suspended',
    job({ suspend: true }, running),
    undefined,
    ago(9),
    'Suspended True JobSuspended',
  ],
  [
    'is suspended and deleted',
    job({ suspend: true }, running, DELETING),
    undefined,
    ago(9),
    undefined,
  ],
  [
    'is resumed',
    job({}, { ...running, ...holding('Suspended') }),
    undefined,
    ago(0),
    'Suspended False JobResumed',
  ],
  ['will fail', job(), FAILURE, ago(0), 'FailureTarget True Why'],
  ['will succeed', job(), SUCCESS, ago(0), 'SuccessCriteriaMet True Why'],
  [
    'has said so',
    job({}, holding('FailureTarget', { reason: 'First' })),
    FAILURE,
    ago(0),
    'FailureTarget True First',
  ],
])('the status of a Job that %s', (_, owner, verdict, startTime, condition) => {
  const { status } = record(owner, '', { verdict });
  expect(status.startTime).toBe(startTime);
  expect(
    status.conditions?.map((each) => [each.type, each.status, each.reason].join(' ')).join(),
  ).toBe(condition);
});

it.each([
  [SUCCESS, 'Complete', ago(0)],
  [FAILURE, 'Failed', undefined],
])('a Job with the verdict %j ends once its pods have', (verdict, type, completionTime) => {
  const times = { lastProbeTime: ago(0), lastTransitionTime: ago(0) };
  expect(conclude({ terminating: 0 }, verdict, NOW)).toEqual({
    terminating: 0,
    completionTime,
    ...holding(type, { reason: 'Why', message: 'Because', ...times }),
  });
  for (const busy of [{ active: 1 }, { terminating: 1 }])
    expect(conclude(busy, verdict, NOW)).toEqual(busy);
});

it.each([
  ['is being suspended', {}, running, undefined, undefined],
  ['was suspended before', {}, { ...running, ...holding('Suspended') }, undefined, ago(9)],
  ['is resumed', { suspend: false }, holding('Suspended'), undefined, ago(0)],
  ['ends while suspended', {}, holding('Suspended'), FAILURE, ago(0)],
  ['has nothing to do', { completions: 0 }, holding('Suspended'), SUCCESS, undefined],
])('where suspending clears it, the start of a Job that %s', (_, spec, status, verdict, start) => {
  const owner = job({ suspend: true, ...spec }, status);
  expect(record(owner, '', { verdict, clearsStartTime: true }).status.startTime).toBe(start);
});
