import { describe, expect, it } from 'vitest';
import {
  FAILURES,
  IGNORED,
  INDEX,
  INDEXED,
  job,
  onFailure,
  podsOf,
  TRACKING,
} from '../../../../test/jobs.js';
import { ago, namesOf, NOW, podWith } from '../../../../test/samples.js';
import { finishedAt, newIndexedPod } from './pods.js';
import { extendStreak, NO_STREAK, staff } from './staffing.js';
import { surveyJob } from './survey.js';

/** Each list of pods is what one pass sees. */
function staffing(spec: object, ...passes: string[]) {
  const surveys = passes.map((pods) => surveyJob(job(spec), podsOf(pods)));
  return staff(surveys.at(-1)!, surveys.reduce(extendStreak, NO_STREAK), NOW);
}

it.each([
  ['starts its parallelism', { parallelism: 2, completions: 5 }, '', '+ +'],
  ['starts no more than it still needs', { parallelism: 3, completions: 3 }, 'done running', '+'],
  ['rests at its parallelism', { completions: 5 }, 'running', ''],
  ['sheds its least advanced pods', { completions: 5 }, 'running pending', 'pending'],
  ['sheds all when it needs no more', { completions: 1 }, 'done1 done2 running', 'running'],
  ['sheds all when it is suspended', { suspend: true }, 'running', 'running'],
  ['fills a work queue', { parallelism: 3 }, 'running', '+ +'],
  ['lets that run out after a success', { parallelism: 3 }, 'done running', ''],
  ['replaces a terminating pod', {}, '-going', '+'],
  ['waits for it if asked to', { parallelism: 2, podReplacementPolicy: 'Failed' }, '-going', '+'],
  ['fills the lowest free indexes', { ...INDEXED, completions: 9 }, 'done@0 running@2', '+1 +3'],
  [
    'leaves an index to its terminating pod',
    { ...INDEXED, podReplacementPolicy: 'Failed' },
    'going@0 going',
    '+1',
  ],
  [
    'first removes twins and strays',
    { ...INDEXED, parallelism: 9, completions: 9 },
    'running@0 pending@0 running running@9',
    'pending@0 running running@9',
  ],
  ['keeps one of three twins', INDEXED, 'pending1@0 running@0 pending2@0', 'pending1@0 pending2@0'],
  [
    'counts a stray toward its surplus',
    { ...INDEXED, parallelism: 1 },
    'pending running@0 running@1~9',
    'pending running@0',
  ],
  ['removes no more than the stray', INDEXED, 'pending running@0 running@1', 'pending'],
])('a Job %s', (_, spec, pods, expected) => {
  const { create, remove } = staffing(spec, pods);
  const created = create.map((draft) => `+${draft().metadata.labels?.[INDEX] ?? ''}`);
  expect([...created, ...namesOf(remove)].join(' ')).toBe(expected);
});

it('writes at most 500 pods in a pass', () => {
  expect(staffing({ parallelism: 501 }, '').create).toHaveLength(500);
  expect(staffing({ parallelism: 0 }, 'running '.repeat(501)).remove).toHaveLength(500);
});

it.each([
  ['is 10 s after one failure', ['failed~9'], 1],
  ['is then over', ['failed~10'], undefined],
  ['doubles, and counts from the latest', ['failed1~1 failed2~5'], 19],
  ['adds up over passes', ['failed1~30', 'failed2'], 20],
  ['counts no pod twice', ['failed', 'failed'], 10],
  ['outlasts the pod', ['failed', ''], 10],
  ['is at most 10 minutes', ['failed '.repeat(9)], 600],
  ['ends at a success', ['failed', 'done'], undefined],
  ['ends at a success in the same second', ['failed done'], undefined],
  ['begins anew after the latest success', ['failed1~9', 'done1~3 failed2~4 done2~5 failed3~2'], 8],
  ['is not ended twice by one success', ['done~3 failed1~2', 'done~3 failed2'], 20],
])('the back-off %s', (_, passes, seconds) => {
  const { create, remove, retryAt } = staffing({ completions: 9 }, ...passes);
  expect({ remove, retryAt }).toEqual({ remove: [], retryAt: seconds && NOW + seconds * 1000 });
  expect(create).toHaveLength(seconds ? 0 : 1);
});

it('does not wake for a back-off while no pod is missing', () => {
  expect(staffing({ completions: 9 }, 'failed running')).toEqual({ create: [], remove: [] });
});

it.each([
  [
    'starts each index at no failures',
    {},
    '',
    [
      { [INDEX]: '0', [FAILURES]: '0' },
      { [INDEX]: '1', [FAILURES]: '0' },
    ],
    Infinity,
  ],
  [
    'holds back only the index that failed',
    {},
    'failed@0~9',
    [{ [INDEX]: '1', [FAILURES]: '0' }],
    1,
  ],
  ['doubles for each index, and wakes for the first', {}, 'failed@0+1~5 failed@1+2', [], 15],
  [
    'hands the count on from the last attempt',
    {},
    'failed@0+1~20 failed@0 done@1',
    [{ [INDEX]: '0', [FAILURES]: '2' }],
    Infinity,
  ],
  [
    'counts an ignored failure apart',
    onFailure('Ignore'),
    'failed@0~10 done@1',
    [{ [INDEX]: '0', [FAILURES]: '0', [IGNORED]: '1' }],
    Infinity,
  ],
  ['gives an index up at its limit', {}, 'failed@0+3~999 done@1', [], Infinity],
])('a limit per index %s', (_, spec, pods, annotations, seconds) => {
  const result = staffing({ ...INDEXED, completions: 2, backoffLimitPerIndex: 3, ...spec }, pods);
  expect(result.create.map((draft) => draft().metadata.annotations)).toEqual(annotations);
  expect(result).toMatchObject({ remove: [], retryAt: NOW + seconds * 1000 });
});

describe('a pod', () => {
  it('is tracked, and knows its index', () => {
    const own = { env: [{ name: 'A' }, { name: 'JOB_COMPLETION_INDEX', value: 'own' }] };
    const template = {
      metadata: { finalizers: ['x'] },
      spec: { containers: [{}, own], initContainers: [{}] },
    };
    const env = [
      {
        name: 'JOB_COMPLETION_INDEX',
        valueFrom: { fieldRef: { fieldPath: `metadata.labels['${INDEX}']` } },
      },
    ];
    expect(newIndexedPod(job({ template }), 7)).toMatchObject({
      metadata: {
        generateName: 'job-7-',
        finalizers: ['x', TRACKING],
        annotations: { [INDEX]: '7' },
      },
      spec: { hostname: 'job-7', containers: [{ env }, own], initContainers: [{ env }] },
    });
  });

  it('keeps its index in the name under a long Job name', () => {
    const { metadata } = newIndexedPod(job({}, {}, { name: 'a'.repeat(60) }), 12);
    expect(metadata.generateName).toBe(`${'a'.repeat(54)}-12-`);
  });

  const ended = (seconds: number) => ({ terminated: { finishedAt: ago(seconds) } });
  const ready = (status: string) => ({
    conditions: [{ type: 'Ready', status, lastTransitionTime: ago(7) }],
  });
  it.each([
    ['its last container', { containerStatuses: [ended(9), ended(5)] }, {}, 5],
    [
      'a later sidecar',
      { containerStatuses: [ended(9)], initContainerStatuses: [{}, ended(3)] },
      {},
      3,
    ],
    [
      'its readiness, if a container did not end',
      { containerStatuses: [ended(9), {}], ...ready('False') },
      {},
      7,
    ],
    [
      'its deletion',
      ready('True'),
      { deletionTimestamp: ago(1), deletionGracePeriodSeconds: 30 },
      31,
    ],
    ['its creation at worst', {}, {}, 100],
  ])('ended with %s', (_, status, metadata, secondsAgo) => {
    expect(finishedAt(podWith({}, status, metadata))).toBe(NOW - secondsAgo * 1000);
  });
});
