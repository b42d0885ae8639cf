import { expect, it } from 'vitest';
import { NOW, sample } from '../../../../test/samples.js';
import { reportOn } from '../../../../test/workloads/autoscalers.js';
import { dampedReplicas, forcedReplicas, isUntouched } from './decide.js';

const DISABLED = ['ScalingActive=False ScalingDisabled'];

it.each([
  [2, 1, 2, []],
  [2, 2, undefined, []],
  [2, 5, undefined, []],
  [2, 6, 5, []],
  [2, 'paused', 0, DISABLED],
  [0, 'paused', 0, DISABLED],
  [2, 0, 2, []],
  [undefined, 0, 1, []],
  [0, 0, undefined, []],
])('between %s and 5, %s replicas are forced to %s', (minReplicas, current, forced, conditions) => {
  const target = current === 'paused' ? { current: 0, isPaused: true } : { current };
  const { report, said } = reportOn({ status: { currentMetrics: [] } });
  expect(forcedReplicas({ minReplicas, maxReplicas: 5 }, target, report)).toBe(forced);
  expect(said()).toEqual(conditions);
  expect(report.status.currentMetrics).toEqual(forced === undefined ? [] : undefined);
});

it.each([
  [5, 5, 'ReadyForNewScale', 'False DesiredWithinRange'],
  [9, 8, 'ReadyForNewScale', 'True ScaleUpLimit'],
  [1, 3, 'ScaleDownStabilized', 'False DesiredWithinRange'],
])(
  'from 4 replicas, soon after a proposal of 3, %i becomes %i',
  (proposed, replicas, able, limited) => {
    const { report, said } = reportOn({ status: {} });
    const history = { recommendations: [{ at: NOW - 1000, count: 3 }], changes: [] };
    const moment = { current: 4, now: NOW, defaultDownWindowMs: 300_000 };
    expect(dampedReplicas({ maxReplicas: 20 }, proposed, { history, moment }, report)).toBe(
      replicas,
    );
    expect(said()).toEqual([`AbleToScale=True ${able}`, `ScalingLimited=${limited}`]);
  },
);

it.each([
  ['a new status', {}, { status: { replicas: 1 } }, true],
  ['other replicas', {}, { spec: { replicas: 4 } }, false],
  ['no replicas', {}, { spec: undefined }, false],
  ['another UID', { uid: 'new' }, {}, false],
])('whether to write again to a scale that now has %s', (_, metadata, fields, again) => {
  const spec = { replicas: 3 };
  const [read, fresh] = [sample('web', {}, { spec }), sample('web', metadata, { spec, ...fields })];
  expect(isUntouched(read, fresh)).toBe(again);
});
