import { expect, it } from 'vitest';
import { reportOn } from '../../../../test/workloads/autoscalers.js';
import { mayWake, recordZero, surveyZero, zeroRuleOf } from './zero.js';

const ASLEEP = { type: 'ScaledToZero', status: 'True', reason: 'ScaledToZero' };
const AWAKE = { type: 'ScaledToZero', status: 'False', reason: 'NotScaledToZero' };
const ACTIVE = { type: 'ScalingActive', status: 'True', reason: 'ValidMetricFound' };
const DISABLED = { type: 'ScalingActive', status: 'False', reason: 'ScalingDisabled' };
const autoscaler = (minReplicas: number, conditions: object[], status = {}) => ({
  spec: { minReplicas },
  status: { conditions, ...status },
});

it.each([
  [[], 'minimum'],
  [['HPAScaleToZero'], 'minimum'],
  [['HPAScaledToZeroCondition'], 'nothing'],
  [['HPAScaledToZeroCondition', 'HPAScaleToZero'], 'condition'],
])('with %j, a pause is told by %s', (on: string[], rule) => {
  expect(zeroRuleOf({ enabled: (name) => on.includes(name) })).toBe(rule);
});

it.each([
  // Then whether it may by the minimum, and by the condition.
  ['it scaled down', autoscaler(0, [ACTIVE, ASLEEP]), true, true],
  ['it scaled down, and whose minimum rose', autoscaler(2, [ASLEEP]), false, true],
  ['it has never seen', autoscaler(0, []), true, false],
  ['is paused', autoscaler(0, [DISABLED, AWAKE]), true, false],
  ['was just paused', autoscaler(0, [ACTIVE], { currentReplicas: 2 }), true, false],
  ['was paused as it woke', autoscaler(0, [ACTIVE, AWAKE], { desiredReplicas: 2 }), true, false],
  ['an older manager left there', autoscaler(0, [ACTIVE]), true, true],
  ['has a minimum', autoscaler(1, [ACTIVE]), false, false],
])('whether an autoscaler may wake a target at zero that %s', (_, subject, ...expected) => {
  const rules = ['minimum', 'condition', 'nothing'] as const;
  expect(rules.map((rule) => mayWake(subject, rule))).toEqual([...expected, false]);
});

it.each([
  ['condition', 0, [ASLEEP], false, 'True'],
  ['condition', 0, [ACTIVE], false, 'True'],
  ['condition', 0, [], true, undefined],
  ['condition', 2, [ASLEEP], false, 'False'],
  ['condition', 2, [ACTIVE], false, undefined],
  ['nothing', 0, [ASLEEP], true, undefined],
  ['minimum', 0, [], false, undefined],
])(
  'by %s, %i replicas with %j are paused=%s and recorded as %s',
  (rule, current, conditions, isPaused, recorded) => {
    const subject = autoscaler(0, conditions);
    const { report } = reportOn(subject);
    expect(surveyZero(subject, current, rule, report)).toEqual({ isPaused });
    expect(report.status.conditions?.find(({ type }) => type === ASLEEP.type)?.status).toBe(
      recorded,
    );
  },
);

it.each([
  [true, 'ScaledToZero=True ScaledToZero'],
  [false, 'ScaledToZero=False NotScaledToZero'],
])('records asleep=%s as %s', (isAsleep, condition) => {
  const { report, said } = reportOn({ status: {} });
  recordZero(report, 'condition', isAsleep);
  expect(said()).toEqual([condition]);
});
