import type { Job } from '@outtree/controller-framework/kinds';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { PodView } from '../../../views/pods.js';
import { IndexSet } from './index-set.js';
import { recordOutcomes } from './ledger.js';
import { TRACKING } from './pods.js';
import { extendStreak, NO_STREAK, staff } from './staffing.js';
import { surveyJob } from './survey.js';
import { verdictOn } from './verdict.js';

const NOW = Date.parse('2025-01-01T00:00:00Z');

function job(spec: object, status: object = {}) {
  return {
    metadata: { name: 'job', uid: 'job' },
    spec: { template: { spec: { containers: [] } }, ...spec },
    status,
  } as unknown as Job;
}

function pod(uid: string, phase: string, metadata: object = {}, status: object = {}) {
  return {
    metadata: {
      uid,
      name: uid,
      finalizers: [TRACKING],
      creationTimestamp: '2025-01-01T00:00:00Z',
      ...metadata,
    },
    spec: {},
    status: { phase, ...status },
  } as unknown as PodView;
}

it('keeps index sets as a plain set would', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(30)), fc.nat(30), (indexes, end) => {
      const set = IndexSet.parse(IndexSet.parse('', 0).with(indexes).toString(), end);
      const all = Array.from({ length: end }, (_, index) => index);
      const members = all.filter((index) => indexes.includes(index));
      expect(all.filter((index) => set.has(index))).toEqual(members);
      expect(set.size).toBe(members.length);
      expect(set.gaps(3, end)).toEqual(all.filter((index) => !members.includes(index)).slice(0, 3));
    }),
    { seed: 1 },
  );
});

it('counts each pod once, wherever its passes are cut off', () => {
  fc.assert(
    fc.property(fc.array(fc.boolean()), fc.array(fc.nat(3)), (outcomes, releasesPerPass) => {
      let pods = outcomes.map((good, number) => pod(`p${number}`, good ? 'Succeeded' : 'Failed'));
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

it('doubles the pause with each failure, and ends it at a success', () => {
  const failing = surveyJob(job({ completions: 3 }), [pod('a', 'Failed'), pod('b', 'Failed')]);
  const streak = extendStreak(extendStreak(NO_STREAK, failing), failing);
  expect(staff(failing, streak, NOW)).toEqual({ create: [], remove: [], retryAt: NOW + 20_000 });
  const recovered = surveyJob(job({ completions: 3 }), [pod('c', 'Succeeded')]);
  expect(staff(recovered, extendStreak(streak, recovered), NOW).create).toHaveLength(1);
});

it('removes a second pod of one index, and a pod without one', () => {
  const first = { annotations: { 'batch.kubernetes.io/job-completion-index': '0' } };
  const pods = [
    pod('running', 'Running', first),
    pod('twin', 'Pending', first),
    pod('stray', 'Running'),
  ];
  const { remove } = staff(
    surveyJob(job({ completionMode: 'Indexed', completions: 3, parallelism: 3 }), pods),
    NO_STREAK,
    NOW,
  );
  expect(remove.map(({ metadata }) => metadata.name)).toEqual(['twin', 'stray']);
});

it('counts restarts in place against the backoff limit', () => {
  const restarting = job({ backoffLimit: 2, template: { spec: { restartPolicy: 'OnFailure' } } });
  const reasonAt = (restartCount: number) =>
    verdictOn(
      surveyJob(restarting, [pod('a', 'Running', {}, { containerStatuses: [{ restartCount }] })]),
      NOW,
    )?.reason;
  expect([reasonAt(1), reasonAt(2)]).toEqual([undefined, 'BackoffLimitExceeded']);
});

it('gives a resumed Job its whole deadline again', () => {
  const reasonWith = (conditions: object[]) =>
    verdictOn(
      surveyJob(
        job({ activeDeadlineSeconds: 60 }, { startTime: '2024-01-01T00:00:00Z', conditions }),
        [],
      ),
      NOW,
    )?.reason;
  expect(reasonWith([])).toBe('DeadlineExceeded');
  expect(reasonWith([{ type: 'Suspended', status: 'True' }])).toBeUndefined();
});
