import { FakeClock } from '@outtree/controller-framework/testing';
import { expect, it } from 'vitest';
import { ago, NOW } from '../../../../test/samples.js';
import { Report } from './report.js';

const able = {
  type: 'AbleToScale',
  status: 'True',
  reason: 'A',
  message: 'old',
  lastTransitionTime: ago(9),
};
const active = { ...able, type: 'ScalingActive' };

function reportOn(conditions?: object[], inherited = new Map<string, string>()) {
  const warnings = [];
  const events = { warning: (_: unknown, reason: string) => warnings.push(reason) };
  return {
    report: new Report(
      { status: { conditions } },
      { events, clock: new FakeClock(NOW) },
      inherited,
    ),
    warnings,
  };
}

it.each([
  ["only upstream's wording", true, 'A', able],
  ['a new reason', true, 'B', { ...able, reason: 'B', message: 'new' }],
  [
    'a new status',
    false,
    'A',
    { ...able, status: 'False', message: 'new', lastTransitionTime: ago(0) },
  ],
])('a condition with %s', (_, holds, reason, expected) => {
  const { report } = reportOn([able, active]);
  report.condition('AbleToScale', false, 'Passing', 'Set earlier in the pass');
  report.condition('AbleToScale', holds, reason, 'new');
  expect(report).toMatchObject({ failed: false, status: { conditions: [expected, active] } });
});

it('a failure adds a false condition and a warning', () => {
  const { report, warnings } = reportOn();
  report.fail('ScalingActive', 'InvalidSelector', 'why', 'SelectorRequired');
  expect(report).toMatchObject({
    failed: true,
    status: { conditions: [{ status: 'False', reason: 'InvalidSelector' }] },
  });
  expect(warnings).toEqual(['SelectorRequired']);
});

it.each([
  // The stored message, the error of each pass, and the message after each.
  ['Refused', ['Refused', 'Missing', 'Refused'], ['Refused', 'Missing', 'Refused']],
  ['Refused', ['Missing'], ['Missing']],
  [
    'from upstream',
    ['Refused', 'Refused', 'Missing', 'Refused'],
    ['from upstream', 'from upstream', 'Missing', 'Refused'],
  ],
])('the message %j follows the errors %j', (message, errors, expected) => {
  const [failing, inherited] = [{ ...active, status: 'False' }, new Map<string, string>()];
  let conditions: object[] = [{ ...failing, message }];
  const seen = errors.map((error) => {
    const { report } = reportOn(conditions, inherited);
    report.fail('ScalingActive', 'A', error);
    conditions = report.status.conditions;
    return conditions;
  });
  expect(seen).toEqual(expected.map((each) => [{ ...failing, message: each }]));
});

it.each([
  [3, 3],
  [0, undefined],
  [undefined, undefined],
])('under the generation %s names %s in each condition that it checks', (generation, named) => {
  const { report } = reportOn([able, { ...active, observedGeneration: 1 }]);
  report.set({ observedGeneration: generation });
  report.condition('AbleToScale', true, able.reason, 'Other words');
  expect(report.status.conditions).toEqual([
    { ...able, observedGeneration: named },
    { ...active, observedGeneration: 1 },
  ]);
});
