import { type CloudService, RetryLaterError } from '@outtree/cloud-provider-api';
import { deleteBalancers, findBoth } from './existing.js';
import { deleteUnusedGroups } from './groups/attachment.js';
import { findOwnGroups } from './groups/own-group.js';
import { revokeAll, surveyRemains } from './groups/remains.js';
import { loadBalancerName, trialName } from './model/names.js';
import { liftProtection } from './network/attributes.js';
import { deleteTargetGroups, ownTargetGroups } from './network/ownership.js';
import { errorFor } from './outcome.js';
import { findTrial, removeTrial } from './rehearsal.js';
import type { Sync } from './sync.js';
import { namedGroups, waitBeforeRetry, yetToAppear } from './teardown-rules.js';

/**
 * Removes all that was made for the Service. Each part is found by its own name, not through another.
 * The load balancer goes first, so that it still serves if AWS refuses to delete it.
 */
export async function teardown(sync: Sync, service: CloudService): Promise<void> {
  const { account, history } = sync;
  const name = loadBalancerName(service.metadata);
  const [existing, trial, allTargetGroups] = await Promise.all([
    findBoth(sync, name),
    findTrial(sync, service.metadata),
    sync.read(account.targetGroups),
    sync.read(account.groups),
  ]);
  const { classic, network } = existing;
  sync.sawInList(...allTargetGroups.map((group) => group.TargetGroupName));
  const attached = [classic, network].flatMap((found) => found?.SecurityGroups ?? []);
  const own = await findOwnGroups(sync, service.metadata, attached);
  const targetGroups = await ownTargetGroups(sync, service, allTargetGroups, network);
  const remains = await surveyRemains(sync, service, existing);

  if (network) await liftProtection(sync, service, network);
  history.remains = remains;
  await deleteBalancers(sync, existing);

  const obstacles: string[] = [];
  const names = [name, trialName(service.metadata)];
  const named = namedGroups(service, sync.cloud);
  await sync.part(() => removeTrial(sync, trial.removal));
  await sync.part(() => revokeAll(sync, service, own, targetGroups));
  await sync.part(async () => obstacles.push(...(await deleteTargetGroups(sync, targetGroups))));
  await sync.part(async () =>
    obstacles.push(...(await deleteUnusedGroups(sync, names, own, named))),
  );
  for (const unseen of yetToAppear(history.unseen, sync.now))
    obstacles.push(`${unseen} was just created, and AWS does not list it yet`);

  if (obstacles.length > 0)
    sync.failures.push(new RetryLaterError(obstacles.join('; '), waitBeforeRetry(history.waits++)));
  const error = errorFor([], sync.failures);
  if (error) throw error;
}
