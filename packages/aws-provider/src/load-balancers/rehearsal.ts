import { isDeepStrictEqual } from 'node:util';
import { type Call, CloudError } from '@outtree/cloud-provider-api';
import { convergeKind } from './converge-kind.js';
import { deletionSteps, type Existing, findBoth } from './existing.js';
import type { Goal } from './goal.js';
import type { Model } from './model/model.js';
import { type ServiceIdentity, trialName } from './model/names.js';
import { deleteTargetGroupStep } from './network/diff.js';
import { attachedTo } from './network/ownership.js';
import { errorFor } from './outcome.js';
import { fixedMismatches, trialOf } from './replacement.js';
import { type Step, Sync } from './sync.js';

/** A deletion that AWS keeps refusing should not cost a trial at each retry. */
const PROOF_HOLDS_MS = 60 * 60_000;

/**
 * Makes the successor under another name, and rejects if AWS refuses any part of it. The steps that
 * remove this trial are added to `removal`, however it ends.
 */
export async function rehearse(
  sync: Sync,
  goal: Goal<Model>,
  doubt: string | undefined,
  removal: Step[],
): Promise<void> {
  const { history, cloud } = sync;
  const model = trialOf(goal.model, cloud.cluster.id);
  const found = await findTrial(sync, model.service);
  const isOutdated = fixedMismatches(model, found.existing).length > 0;
  if (isOutdated) await removeTrial(sync, found.removal);
  else removal.push(...found.removal);
  const { rehearsed } = history;
  if (
    isDeepStrictEqual(rehearsed?.model, model) &&
    sync.now - (rehearsed?.at ?? 0) < PROOF_HOLDS_MS
  )
    return;

  // A replacement that is held must not be rehearsed at each check.
  const call: Call = {
    ...sync.call,
    change: (change, perform) => sync.call.change(doubt ? { ...change, doubt } : change, perform),
    warn: () => undefined,
  };
  const trial = Object.assign(new Sync(sync, call), { isRehearsal: true });
  try {
    await trial.part(() =>
      convergeKind(trial, { ...goal, model }, isOutdated ? {} : found.existing),
    );
  } finally {
    removal.push(...trial.undo);
    sync.isHypothetical ||= trial.isHypothetical;
    sync.refresh();
  }
  const cause = errorFor([], trial.failures);
  if (cause) {
    const message = `the load balancer is not replaced, because its successor could not be made: ${cause.message}`;
    throw new CloudError(message, { cause });
  }
  if (!sync.isHypothetical) history.rehearsed = { model, at: sync.now };
}

export async function findTrial(
  sync: Sync,
  service: ServiceIdentity,
): Promise<{ existing: Existing; removal: Step[] }> {
  const existing = await findBoth(sync, trialName(service));
  const arn = existing.network?.LoadBalancerArn;
  const groups = arn ? attachedTo(await sync.read(sync.account.targetGroups), arn) : [];
  return { existing, removal: [...deletionSteps(existing), ...groups.map(deleteTargetGroupStep)] };
}

/** A target group that AWS still holds is found again by a later sync. */
export async function removeTrial(sync: Sync, removal: readonly Step[]): Promise<void> {
  for (const step of removal)
    await sync.deleteOnceFree({ ...step, removes: false }, 'ResourceInUse');
}
