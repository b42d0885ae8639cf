import { expect, test } from 'vitest';
import { classicVerdict, targetVerdict } from './health-states.js';

test.each([
  ['healthy', undefined, 'healthy'],
  ['unhealthy', 'Target.FailedHealthChecks', 'unhealthy'],
  ['unhealthy.draining', 'Target.FailedHealthChecks', 'unhealthy'],
  ['initial', 'Elb.InitialHealthChecking', 'idle'],
  ['draining', 'Target.DeregistrationInProgress', 'idle'],
  ['unused', 'Target.NotInUse', 'idle'],
  ['unused', 'Target.InvalidState', 'unhealthy'],
  ['unavailable', 'Elb.InternalError', 'unknown'],
] as const)("an NLB's target that is %s for the reason %s is %s", (State, Reason, state) => {
  expect(targetVerdict({ State, Reason })).toEqual({
    state,
    detail: Reason ? `${State}, ${Reason}` : State,
  });
});

test.each([
  ['InService', 'N/A', 'N/A', 'healthy', 'InService'],
  ['OutOfService', 'Instance', 'It failed.', 'unhealthy', 'OutOfService, It failed'],
  ['OutOfService', 'ELB', 'It joins.', 'idle', 'OutOfService, It joins'],
  [undefined, undefined, undefined, 'unknown', 'Unknown'],
])(
  "a classic ELB's instance that is %s with the code %s",
  (State, ReasonCode, Description, state, detail) => {
    expect(classicVerdict({ State, ReasonCode, Description })).toEqual({ state, detail });
  },
);
