import assert from 'node:assert/strict';
import type { Call, CloudChange } from '../call.js';
import { expectEqual, type Request, type Trial } from './trial.js';

interface Gated<Result> {
  readonly result: Result;
  readonly changes: readonly CloudChange[];
}

const BYPASSED = 'the cloud was changed outside call.change';

/** Not their actions: a step that rests on a reply, as a listener for a while, cannot be planned. */
const kindsOf = (changes: readonly CloudChange[]): string[] =>
  changes.map(({ resource }) => resource);

/** Plans the request and then makes it. Nothing but `call.change` may touch the cloud. */
export async function throughGate<Result>(
  trial: Trial,
  request: Request<Result>,
): Promise<Gated<Result>> {
  const before = await trial.cloud.snapshot();
  const planned = kindsOf(await trial.changesOf(request, { planning: true }));
  await trial.expectSnapshot(before, `${BYPASSED}, under a plan`);

  const changes: CloudChange[] = [];
  const call = trial.callWith({ onChange: (change) => changes.push(change) });
  const result = await trial.complete(() => watched(trial, request, call));
  const unplanned = kindsOf(changes).filter((kind) => !planned.includes(kind));
  expectEqual(unplanned, [], 'the plan left out the changes to these resources');
  expectEqual(changes.length > 0, planned.length > 0, 'the plan showed changes that were not made');
  return { result, changes };
}

/** Expects the cloud to stand still whenever no change is being performed. */
async function watched<Result>(
  trial: Trial,
  request: Request<Result>,
  call: Call,
): Promise<Result> {
  let known = await trial.cloud.snapshot();
  let [open, turn] = [0, Promise.resolve()];
  /** Snapshots take time, so they queue, and no change begins during one. */
  const inTurn = (step: () => Promise<void>): Promise<void> => (turn = turn.then(step));

  const outcome = request({
    ...call,
    async change(change, perform) {
      await inTurn(async () => {
        if (open++ === 0 && (await trial.differsFrom(known)))
          trial.note(`${BYPASSED}, before "${change.action} ${change.resource}"`);
      });
      try {
        return await call.change(change, perform);
      } finally {
        await inTurn(async () => {
          if (open === 1) known = await trial.cloud.snapshot();
          open--;
        });
      }
    },
  });
  const [{ status }] = await Promise.allSettled([outcome]);
  await turn;
  if (status === 'fulfilled') assert.equal(open, 0, 'it did not wait for its call.change');
  if (open === 0) await trial.expectSnapshot(known, `${BYPASSED}, after the last one`);
  return outcome;
}
