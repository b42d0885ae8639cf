// The rules that hold for every method, whatever it reads or changes.

import assert from 'node:assert/strict';
import {
  checkAbortInFlight,
  checkFailedChanges,
  checkFailedReads,
  checkFailedRequests,
  checkRetryAfterLostLease,
  expectAnswerOrFailure,
  isPlainFailure,
  type Prepare,
  rehearse,
} from './faults.js';
import { throughGate } from './gate.js';
import { only, type Rule, rulesOf } from './rule.js';
import type { Capability, Trial } from './trial.js';

/** A rule needs a capability, and nearly every provider has one of these two. */
export const startRules: Rule[] = (['instances', 'loadBalancers'] as const).flatMap((capability) =>
  rulesOf([capability], {
    async 'creating the provider changes nothing'(trial) {
      await trial.cloud.reset();
      await trial.expectNoEffect(() => trial.restart(), 'it changed the cloud');
    },
  }),
);

export function readRules(capability: Capability, method: string, prepare: Prepare): Rule[] {
  return [
    ...abortRules(capability, method, prepare),
    ...rulesOf([capability], {
      async [`${method} does not take an outage for absence`](trial) {
        const request = await prepare(trial);
        const before = await trial.cloud.snapshot();
        const answer = await request(trial.readingCall);
        await trial.expectSnapshot(before, 'a read changed the cloud');
        await trial.restart();
        await trial.cloud.startOutage();
        await expectAnswerOrFailure(request(trial.readingCall), answer);
      },
    }),
    ...only(
      { hook: 'interceptRequests' },
      rulesOf([capability], {
        [`${method} does not take any failed request for absence`]: (trial) =>
          checkFailedReads(trial, prepare),
      }),
    ),
  ];
}

export function changeRules(capability: Capability, method: string, prepare: Prepare): Rule[] {
  return [
    ...abortRules(capability, method, prepare),
    ...rulesOf([capability], {
      async [`${method} fails in an outage`](trial) {
        const request = await prepare(trial);
        await trial.cloud.startOutage();
        await assert.rejects(request(trial.call), isPlainFailure);
      },

      async [`${method} only records its changes when planning`](trial) {
        const request = await prepare(trial);
        const before = await trial.cloud.snapshot();
        const onChange = (): never => assert.fail('the host refuses every change');
        await assert.rejects(request(trial.callWith({ onChange })), 'a refusal did not stop it');
        await trial.expectSnapshot(before, 'the cloud was changed, though the host refused');
        await throughGate(trial, request);
        assert.ok(await trial.differsFrom(before), 'the call after the plan changed nothing');
      },

      async [`${method} can be repeated`](trial) {
        const request = await prepare(trial);
        await trial.complete(request);
        await trial.expectNoEffect(async () => {
          await trial.complete(request);
          await trial.restart();
          await trial.complete(request);
        }, 'the repeat changed the cloud');
      },

      async [`${method} finishes after a crash at any change`](trial) {
        const { steps, finished } = await rehearse(trial, prepare);
        for (const [index, step] of steps.entries()) {
          await trial.startOver();
          const request = await prepare(trial);
          await trial.crashAfter(index + 1, request);
          await trial.complete(request);
          await trial.expectSnapshot(finished, `a crash after ${step} left a trace`);
        }
      },

      [`${method} reports any failed change, and then finishes`]: (trial) =>
        checkFailedChanges(trial, prepare),
    }),
    ...only(
      { hook: 'interceptRequests' },
      rulesOf([capability], {
        [`${method} reports any failed request, and then finishes`]: (trial) =>
          checkFailedRequests(trial, prepare),
        [`${method} does not try again once the lease is lost`]: (trial) =>
          checkRetryAfterLostLease(trial, prepare),
      }),
    ),
  ];
}

function abortRules(capability: Capability, method: string, prepare: Prepare): Rule[] {
  return [
    ...rulesOf([capability], {
      [`${method} rejects once aborted`]: (trial) => checkAbort(trial, prepare),
    }),
    ...only(
      { hook: 'interceptRequests' },
      rulesOf([capability], {
        [`${method} gives up a request that hangs when aborted`]: (trial) =>
          checkAbortInFlight(trial, prepare),
      }),
    ),
  ];
}

async function checkAbort(trial: Trial, prepare: Prepare): Promise<void> {
  const request = await prepare(trial);
  const aborted = trial.callWith({ signal: AbortSignal.abort() });
  await trial.expectNoEffect(
    () => assert.rejects(request(aborted), isPlainFailure),
    'the cloud was changed after the abort',
  );
}
