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

/** A replacement that AWS keeps refusing should not cost a billed trial at each retry. */
const OUTCOME_HOLDS_MS = 60 * 60_000;
const PROMPT_RETRIES = 6;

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
  const last = isDeepStrictEqual(history.rehearsed?.model, model) ? history.rehearsed : undefined;
  if (last && sync.now - last.at < OUTCOME_HOLDS_MS) {
    if (!last.refusal) return;
    if (last.refusals >= PROMPT_RETRIES) throw last.refusal;
  }
  history.mayHaveTrial = true;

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
  const message = 'the load balancer is not replaced, because its successor could not be made';
  const refusal = cause && new CloudError(`${message}: ${cause.message}`, { cause });
  const refusals = (last?.refusals ?? 0) + 1;
  if (!sync.isHypothetical) history.rehearsed = { model, at: sync.now, refusal, refusals };
  if (refusal) throw refusal;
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
