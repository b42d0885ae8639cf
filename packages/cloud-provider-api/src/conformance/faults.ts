// How a method must behave when one step of it fails.

import assert from 'node:assert/strict';
import type { Call } from '../call.js';
import { InstanceNotFoundError, InvalidRequestError, VolumeNotFoundError } from '../errors.js';
import { expectEqual, type Request, type Trial } from './trial.js';

/** Puts in the cloud what a request needs, and returns the request. */
export type Prepare = (trial: Trial) => Promise<Request>;

/** These errors say something about the object, and a host acts on them. */
export function isPlainFailure(error: unknown): boolean {
  const verdicts = [InstanceNotFoundError, VolumeNotFoundError, InvalidRequestError];
  return !verdicts.some((verdict) => error instanceof verdict);
}

export async function expectAnswerOrFailure(
  pending: Promise<unknown>,
  answer: unknown,
): Promise<void> {
  const [outcome] = await Promise.allSettled([pending]);
  if (outcome.status === 'fulfilled') expectEqual(outcome.value, answer, 'its answer was wrong');
  else assert.ok(isPlainFailure(outcome.reason), `it reported ${String(outcome.reason)}`);
}

/** Resolves to the changes of an unbroken run, and to the snapshot after it. */
export async function rehearse(
  trial: Trial,
  prepare: Prepare,
): Promise<{ steps: string[]; finished: unknown }> {
  const changes = await trial.changesOf(await prepare(trial));
  assert.ok(changes.length > 0, 'no change went through call.change');
  const steps = changes.map(({ action, resource }) => `"${action} ${resource}"`);
  return { steps, finished: await trial.cloud.snapshot() };
}

/** A troubled call may claim success only if it is done. */
async function expectDoneOrFailure(
  trial: Trial,
  pending: Promise<unknown>,
  finished: unknown,
  trouble: string,
): Promise<void> {
  const [outcome] = await Promise.allSettled([pending]);
  if (outcome.status === 'fulfilled')
    await trial.expectSnapshot(finished, `it reported success after ${trouble}`);
  else assert.ok(isPlainFailure(outcome.reason), `it reported ${String(outcome.reason)}`);
}

/** The same process goes on, so that what it remembers of the failed change counts too. */
export async function checkFailedChanges(trial: Trial, prepare: Prepare): Promise<void> {
  const { steps, finished } = await rehearse(trial, prepare);
  for (const [index, step] of steps.entries()) {
    for (const isMade of [false, true]) {
      await trial.startOver();
      const request = await prepare(trial);
      const { call } = trial;
      const started: Promise<unknown>[] = [];
      const failing: Call = {
        ...call,
        async change(change, perform) {
          const isHit = started.length === index;
          const performed = isHit && !isMade ? undefined : call.change(change, perform);
          started.push(Promise.resolve(performed));
          const result = await performed;
          if (isHit) throw new Error('the connection was cut');
          return result;
        },
      };
      const trouble = `${isMade ? 'a lost reply to' : 'a failure of'} ${step}`;
      await expectDoneOrFailure(trial, trial.complete(request, failing), finished, trouble);
      await Promise.allSettled(started);
      await trial.complete(request);
      await trial.expectSnapshot(finished, `${trouble} left a trace`);
    }
  }
}

/** Runs a call, and fails some of the requests that it makes. */
type Disturb = (run: () => Promise<unknown>) => Promise<unknown>;

/** Hands `attempt` each way to fail: the first request, then the second; alone, and with all later. */
async function eachFailure(
  trial: Trial,
  attempt: (disturb: Disturb, trouble: string) => Promise<void>,
): Promise<void> {
  for (const isLasting of [false, true]) {
    for (let [nth, made] = [1, 1]; nth <= made; nth++) {
      const disturb: Disturb = (run) => {
        let [count, isOver] = [0, false];
        trial.cloud.interceptRequests?.(() => {
          const isHit = !isOver && (++count === nth || (isLasting && count > nth));
          return isHit ? Promise.reject(new Error('unavailable')) : Promise.resolve();
        });
        return run().finally(() => {
          // A call that fails makes no further request, so only one that is not hit shows the end.
          [made, isOver] = [count < nth ? 0 : nth + 1, true];
        });
      };
      await attempt(disturb, `${isLasting ? 'an outage from' : 'a failure of'} request ${nth}`);
    }
  }
}

export async function checkFailedReads(trial: Trial, prepare: Prepare): Promise<void> {
  const request = await prepare(trial);
  const answer = await request(trial.readingCall);
  await eachFailure(trial, async (disturb) => {
    await trial.restart();
    await expectAnswerOrFailure(
      disturb(() => request(trial.readingCall)),
      answer,
    );
  });
}

export async function checkFailedRequests(trial: Trial, prepare: Prepare): Promise<void> {
  const { finished } = await rehearse(trial, prepare);
  await eachFailure(trial, async (disturb, trouble) => {
    await trial.startOver();
    const request = await prepare(trial);
    await expectDoneOrFailure(
      trial,
      disturb(() => request(trial.call)),
      finished,
      trouble,
    );
    await trial.complete(request);
    await trial.expectSnapshot(finished, `${trouble} left a trace`);
  });
}

/** A provider that waits for the reply runs into the check's time limit. */
export async function checkAbortInFlight(trial: Trial, prepare: Prepare): Promise<void> {
  const request = await prepare(trial);
  await trial.restart();
  const abort = new AbortController();
  const hanging: ((error: Error) => void)[] = [];
  trial.cloud.interceptRequests?.(() => {
    abort.abort();
    return new Promise((_, reject) => hanging.push(reject));
  });
  try {
    await assert.rejects(request(trial.callWith({ signal: abort.signal })), isPlainFailure);
  } finally {
    for (const reject of hanging) reject(new Error('unavailable'));
  }
}

/** The lease is lost while the first attempt of a change fails. */
export async function checkRetryAfterLostLease(trial: Trial, prepare: Prepare): Promise<void> {
  const request = await prepare(trial);
  let [hasBegun, isLeader] = [false, true];
  const refusal = new Error('the host is no longer the leader');
  trial.cloud.interceptRequests?.(() => {
    if (!hasBegun || !isLeader) return Promise.resolve();
    isLeader = false;
    return Promise.reject(new Error('unavailable'));
  });
  const call = trial.callWith({
    onChange() {
      if (hasBegun) throw refusal;
      hasBegun = true;
    },
    assertAllowed() {
      if (!isLeader) throw refusal;
    },
  });
  await trial.expectNoEffect(
    () => Promise.allSettled([request(call)]),
    'it tried again without call.assertAllowed',
  );
}
