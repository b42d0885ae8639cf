// The rules that hold for every method, whatever it reads or changes.

import assert from 'node:assert/strict';
import { createCall } from '../call.js';
import { InstanceNotFoundError, InvalidRequestError, VolumeNotFoundError } from '../errors.js';
import { type Capability, type Request, type Rule, rulesOf, type Trial } from './trial.js';

/** Puts in the cloud what a request needs, and returns the request. */
type Prepare = (trial: Trial) => Promise<Request>;

/** These errors say something about the object, and a host acts on them. */
function isPlainFailure(error: unknown): boolean {
  const verdicts = [InstanceNotFoundError, VolumeNotFoundError, InvalidRequestError];
  return !verdicts.some((verdict) => error instanceof verdict);
}

export function readRules(capability: Capability, method: string, prepare: Prepare): Rule[] {
  return rulesOf([capability], {
    [`${method} rejects once aborted`]: (trial) => checkAbort(trial, prepare),

    async [`${method} does not take an outage for absence`](trial) {
      const request = await prepare(trial);
      const answer = await request(trial.call);
      await trial.restart();
      await trial.cloud.startOutage();
      const [outcome] = await Promise.allSettled([request(trial.call)]);
      if (outcome.status === 'fulfilled') assert.deepEqual(outcome.value, answer);
      else assert.ok(isPlainFailure(outcome.reason), `it reported ${String(outcome.reason)}`);
    },
  });
}

export function changeRules(capability: Capability, method: string, prepare: Prepare): Rule[] {
  return rulesOf([capability], {
    [`${method} rejects once aborted`]: (trial) => checkAbort(trial, prepare),

    async [`${method} fails in an outage`](trial) {
      const request = await prepare(trial);
      await trial.cloud.startOutage();
      await assert.rejects(request(trial.call), isPlainFailure);
    },

    async [`${method} only records its changes when planning`](trial) {
      const request = await prepare(trial);
      await trial.expectNoEffect(async () => {
        const changes = await trial.changesOf(request, { planning: true });
        assert.ok(changes.length > 0, 'the plan is empty');
      }, 'the cloud was changed outside call.change');
      await trial.expectEffect(request, 'the call after the plan changed nothing in the snapshot');
    },

    async [`${method} can be repeated`](trial) {
      const request = await prepare(trial);
      await trial.complete(request);
      await trial.restart();
      await trial.expectNoEffect(() => trial.complete(request), 'the repeat changed the cloud');
    },

    async [`${method} finishes after a crash at any change`](trial) {
      const changes = await trial.changesOf(await prepare(trial));
      assert.ok(changes.length > 0, 'no change went through call.change');
      const finished = await trial.cloud.snapshot();
      for (const [index, { action, resource }] of changes.entries()) {
        await trial.startOver();
        const request = await prepare(trial);
        await trial.crashAfter(index + 1, request);
        await trial.complete(request);
        await trial.expectSnapshot(finished, `a crash after "${action} ${resource}" left a trace`);
      }
    },
  });
}

async function checkAbort(trial: Trial, prepare: Prepare): Promise<void> {
  const request = await prepare(trial);
  const aborted = createCall({ signal: AbortSignal.abort() });
  await trial.expectNoEffect(
    () => assert.rejects(request(aborted), isPlainFailure),
    'the cloud was changed after the abort',
  );
}
