import { describe, expect, it } from 'vitest';
import { holding, INDEXED, job, onFailure, podsOf } from '../../../../test/jobs.js';
import { ago, NOW, podWith } from '../../../../test/samples.js';
import { failureAction } from './policies.js';
import { surveyJob } from './survey.js';
import { deadlineOf, verdictOn } from './verdict.js';

const SUCCESSES = ['CompletionsReached', 'SuccessPolicy'];
const PER_INDEX = { ...INDEXED, backoffLimitPerIndex: 1, backoffLimit: 99 };
const started = (seconds: number) => ({ startTime: ago(seconds) });
const succeedsWith = (rule: object) => ({
  ...INDEXED,
  successPolicy: { rules: [{ succeededCount: 9 }, rule] },
});

it.each([
  ['fails as often as it may', { backoffLimit: 2 }, { failed: 1 }, 'failed', undefined],
  ['fails once more', { backoffLimit: 2 }, { failed: 2 }, 'failed', 'BackoffLimitExceeded'],
  ['may not fail, and has not', { backoffLimit: 0 }, {}, 'running', undefined],
  ['may not fail, and has', { backoffLimit: 0 }, {}, 'failed', 'BackoffLimitExceeded'],
  ['loses a pod to deletion', { backoffLimit: 0 }, {}, 'going', 'BackoffLimitExceeded'],
  [
    'waits for such a pod to end',
    { backoffLimit: 0, podReplacementPolicy: 'Failed' },
    {},
    'going',
    undefined,
  ],
  [
    'has a failure recorded',
    { backoffLimit: 0 },
    { uncountedTerminatedPods: { failed: ['a'] } },
    '',
    'BackoffLimitExceeded',
  ],
  [
    'still has its pod',
    { backoffLimit: 1 },
    { uncountedTerminatedPods: { failed: ['failed'] } },
    'failed',
    undefined,
  ],
  ['has counted a failed pod', { backoffLimit: 1 }, { failed: 1 }, '-failed', undefined],
  ['ignores a failure', { backoffLimit: 0, ...onFailure('Ignore') }, {}, 'failed', undefined],
  [
    'meets a fatal failure',
    { backoffLimit: 0, ...onFailure('FailJob') },
    {},
    'failed',
    'PodFailurePolicy',
  ],
  ['is a second from its deadline', { activeDeadlineSeconds: 60 }, started(59), '', undefined],
  ['is at its deadline', { activeDeadlineSeconds: 60 }, started(60), 'done', 'DeadlineExceeded'],
  ['starts with no time', { activeDeadlineSeconds: 0 }, {}, '', 'DeadlineExceeded'],
  [
    'is suspended past it',
    { activeDeadlineSeconds: 60, suspend: true },
    started(99),
    '',
    undefined,
  ],
  [
    'is resumed past it',
    { activeDeadlineSeconds: 60 },
    { ...started(99), ...holding('Suspended') },
    '',
    undefined,
  ],
  ['lacks a completion', { completions: 3 }, { succeeded: 1 }, 'done', undefined],
  [
    'has its completions',
    { completions: 3 },
    { succeeded: 1, uncountedTerminatedPods: { succeeded: ['a'] } },
    'done',
    'CompletionsReached',
  ],
  ['needs none', { completions: 0 }, {}, '', 'CompletionsReached'],
  ['works a queue off', {}, {}, 'done running', undefined],
  ['has worked it off', {}, {}, 'done', 'CompletionsReached'],
  ['completes an index twice', INDEXED, { completedIndexes: '0,1' }, 'done@1 done@3', undefined],
  ['completes each index', INDEXED, { completedIndexes: '0,1' }, 'done@2', 'CompletionsReached'],
  ['may retry an index', { ...PER_INDEX, maxFailedIndexes: 0 }, {}, 'failed@0', undefined],
  [
    'has retried it',
    { ...PER_INDEX, maxFailedIndexes: 0 },
    {},
    'failed@0+1',
    'MaxFailedIndexesExceeded',
  ],
  [
    'may not retry it',
    { ...PER_INDEX, maxFailedIndexes: 0, ...onFailure('FailIndex') },
    {},
    'failed@0',
    'MaxFailedIndexesExceeded',
  ],
  [
    'ignores its last failure',
    { ...PER_INDEX, maxFailedIndexes: 0, ...onFailure('Ignore') },
    {},
    'failed@0+1',
    undefined,
  ],
  [
    'may lose one index',
    { ...PER_INDEX, maxFailedIndexes: 1 },
    { completedIndexes: '1' },
    'failed@0+1',
    undefined,
  ],
  [
    'has ended every index',
    PER_INDEX,
    { completedIndexes: '1,2', failedIndexes: '0' },
    'done@0',
    'FailedIndexes',
  ],
  [
    'fails a completed index',
    PER_INDEX,
    { completedIndexes: '0-2' },
    'failed@0+1',
    'CompletionsReached',
  ],
  ['lacks a success', succeedsWith({ succeededCount: 2 }), {}, 'done@0', undefined],
  [
    'has enough successes',
    succeedsWith({ succeededCount: 2 }),
    {},
    'done@0 done@2 running@1',
    'SuccessPolicy',
  ],
  [
    'lacks a named index',
    succeedsWith({ succeededIndexes: '0,1' }),
    {},
    'done@0 done@2',
    undefined,
  ],
  [
    'has its named indexes',
    succeedsWith({ succeededIndexes: '0,1' }),
    {},
    'done@0 done@1',
    'SuccessPolicy',
  ],
  [
    'has enough of them',
    succeedsWith({ succeededIndexes: '0,1', succeededCount: 1 }),
    {},
    'done@1',
    'SuccessPolicy',
  ],
  ['names none that it has', succeedsWith({ succeededIndexes: '7' }), {}, '', undefined],
])('a Job that %s', (_, spec, status, pods, reason) => {
  const verdict = verdictOn(surveyJob(job(spec, status), podsOf(pods)), NOW);
  expect(verdict?.reason).toBe(reason);
  expect(verdict?.success).toBe(reason && SUCCESSES.includes(reason));
});

it.each([
  ['FailureTarget', { reason: 'Why', message: 'Because' }, 'done', false],
  ['SuccessCriteriaMet', {}, 'failed', true],
])('%s stands, whatever follows', (type, fields, pods, success) => {
  const survey = surveyJob(job({ backoffLimit: 0 }, holding(type, fields)), podsOf(pods));
  expect(verdictOn(survey, NOW)).toEqual({ success, reason: '', message: '', ...fields });
});

it.each([
  ['OnFailure', 3, 'Running', [1, 1], false],
  ['OnFailure', 3, 'Pending', [1, 2], true],
  ['OnFailure', 0, 'Running', [0, 0], false],
  ['OnFailure', 0, 'Running', [1, 0], true],
  ['OnFailure', 3, 'Failed', [9, 9], false],
  ['Never', 3, 'Running', [9, 9], false],
  [undefined, 3, 'Running', [9, 9], false],
])(
  'under %s and a limit of %i, a %s pod with %j restarts fails it: %s',
  (restartPolicy, backoffLimit, phase, restarts, fails) => {
    const [containerStatuses, initContainerStatuses] = restarts.map((restartCount) => [
      { restartCount },
    ]);
    const pod = podWith({}, { phase, containerStatuses, initContainerStatuses });
    const template = { spec: restartPolicy && { restartPolicy } };
    expect(verdictOn(surveyJob(job({ backoffLimit, template }), [pod]), NOW)?.reason).toBe(
      fails ? 'BackoffLimitExceeded' : undefined,
    );
  },
);

it('a Job without activeDeadlineSeconds never has to be woken', () => {
  expect(deadlineOf(job({}, started(9)), NOW)).toBe(Infinity);
});

describe('a pod failure policy', () => {
  const status = {
    conditions: [
      { type: 'Ready', status: 'False' },
      { type: 'DisruptionTarget', status: 'True' },
    ],
    containerStatuses: [{ name: 'main', terminated: { exitCode: 42 } }, { name: 'waiting' }],
    initContainerStatuses: [{ name: 'init', terminated: { exitCode: 0 } }],
  };
  const exits = (operator: string, code: number, containerName?: string) => ({
    onExitCodes: { operator, values: [code], containerName },
  });

  it.each([
    [exits('In', 42), true],
    [exits('In', 1), false],
    [exits('NotIn', 1), true],
    [exits('NotIn', 42), false],
    [exits('In', 42, 'main'), true],
    [exits('In', 42, 'init'), false],
    [
      {
        onPodConditions: [
          { type: 'Other', status: 'True' },
          { type: 'DisruptionTarget', status: 'True' },
        ],
      },
      true,
    ],
    [{ onPodConditions: [{ type: 'Ready', status: 'True' }] }, false],
  ])('with a first rule %j follows it: %s', (rule, matches) => {
    const rules = [
      { action: 'Ignore', ...rule },
      { action: 'Count', ...exits('In', 42) },
    ];
    expect(failureAction(podWith({}, status), job({ podFailurePolicy: { rules } }))).toBe(
      matches ? 'Ignore' : 'Count',
    );
  });

  it.each([
    [exits('NotIn', 1), 'exit code 42 in container main'],
    [{ onPodConditions: [{ type: 'DisruptionTarget', status: 'True' }] }, 'DisruptionTarget'],
  ])('that fails the Job by %j names the pod, the rule and %s', (rule, evidence) => {
    const rules = [
      { action: 'Ignore', ...exits('In', 7) },
      { action: 'FailJob', ...rule },
    ];
    const pod = podWith({}, { ...status, phase: 'Failed' });
    const verdict = verdictOn(surveyJob(job({ podFailurePolicy: { rules } }), [pod]), NOW);
    expect(verdict?.message).toMatch(new RegExp(`default/pod .*${evidence}.* rule at index 1$`));
  });

  it('waits for the whole pod to fail', () => {
    const pod = podWith({}, { containerStatuses: [{ terminated: { exitCode: 1 } }] });
    expect(verdictOn(surveyJob(job(onFailure('FailJob')), [pod]), NOW)).toBeUndefined();
  });
});
