import { type CloudService, RetryLaterError } from '@outtree/cloud-provider-api';
import { convergeKind } from './converge-kind.js';
import { doubtReplacement } from './doubts.js';
import { deleteBalancers, type Existing, findExisting } from './existing.js';
import type { Converged, Goal } from './goal.js';
import { revokeBorrowed, surveyRemains } from './groups/remains.js';
import type { Model } from './model/model.js';
import { requireAddresses } from './network/addresses.js';
import { liftProtection } from './network/attributes.js';
import { deleteTargetGroups, ownTargetGroups } from './network/ownership.js';
import { VISIBLE_WITHIN_MS } from './recent-edits.js';
import { findTrial, rehearse, removeTrial } from './rehearsal.js';
import { fixedMismatches } from './replacement.js';
import type { Step, Sync } from './sync.js';

/**
 * AWS allows one load balancer of a name, so the old one must go first. It goes only once AWS has
 * accepted a copy of its successor. Gives `undefined` if there is no successor.
 */
export async function replace(
  sync: Sync,
  service: CloudService,
  goal: Goal<Model>,
): Promise<Converged | undefined> {
  const { model } = goal;
  // Nothing is deleted on the word of one reply.
  sync.refresh();
  const old = await findExisting(sync, model);
  if (fixedMismatches(model, old).length === 0)
    throw new RetryLaterError(`AWS has described ${model.name} in two ways`, 2000);
  if (model.kind === 'network') await requireAddresses(sync, model, old.network);
  if (old.network) await liftProtection(sync, service, old.network);
  const remains = await surveyRemains(sync, service, old);

  const doubt = doubtReplacement((old.classic ?? old.network)?.DNSName ?? '', sync.intent);
  const trial: Step[] = [];
  const isGone = await sync.part(() =>
    sync.unlessHeld(doubt, async () => {
      await rehearse(sync, goal, doubt, trial);
      await deleteBalancers(sync, old);
    }),
  );
  if (isGone) {
    sync.history.awaitsSuccessor = !sync.isHypothetical;
    sync.history.remains = remains;
    sync.refresh();
  }
  const successor = isGone ? await sync.part(() => convergeKind(sync, goal, {})) : undefined;
  await sync.part(() => removeTrial(sync, trial));
  if (successor) await sync.part(() => removeRemains(sync, service, model.kind, old));
  return successor;
}

/** Finishes what an interrupted replacement has left, and removes a trial that is no longer needed. */
export async function sweepReplacement(
  sync: Sync,
  service: CloudService,
  { allowReplacement }: Model,
  { classic, network }: Existing,
): Promise<void> {
  const { history } = sync;
  if (history.mayHaveTrial) {
    const { removal } = await findTrial(sync, service.metadata);
    await removeTrial(sync, removal);
    // One that was just made may not be listed yet.
    history.mayHaveTrial =
      removal.length > 0 || sync.now - (history.rehearsed?.at ?? -Infinity) < VISIBLE_WITHIN_MS;
  }
  if (allowReplacement && (classic ?? network))
    await removeRemains(sync, service, classic ? 'classic' : 'network', {});
}

/** The successor's own sync has dealt with the rules and groups that bear the Service's names. */
async function removeRemains(
  sync: Sync,
  service: CloudService,
  kind: Model['kind'],
  old: Existing,
): Promise<void> {
  await revokeBorrowed(sync, service);
  if (kind === 'network') return;
  const all = await sync.read(sync.account.targetGroups);
  const own = await ownTargetGroups(sync, service, all, old.network);
  for (const obstacle of await deleteTargetGroups(sync, own))
    sync.cannotApply('CleanupPending', obstacle);
}
