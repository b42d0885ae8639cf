import type { LoadBalancerDescription } from '@aws-sdk/client-elastic-load-balancing';
import { AwsError } from '../../clients/errors.js';
import type { Backend } from '../backends.js';
import { doubtSubnets } from '../doubts.js';
import type { ClassicModel } from '../model/classic.js';
import { chooseSubnets, subnetsOf } from '../placement.js';
import type { Subnet } from '../subnets.js';
import type { Sync } from '../sync.js';
import { diffSubnets, subnetsStep } from './diff.js';

/** Resolves to the subnets that the load balancer should be in. */
export async function syncSubnets(
  sync: Sync,
  model: ClassicModel,
  { Scheme, Subnets: subnetIds = [] }: LoadBalancerDescription,
  members: readonly Backend[],
): Promise<readonly Subnet[]> {
  const standing = { internal: Scheme === 'internal', subnetIds };
  const current = await subnetsOf(sync, standing);
  // Subnets that were named for the other scheme may have no way to this one's clients.
  if (standing.internal !== model.internal && model.subnets.length > 0) return current;
  const wanted = await chooseSubnets(sync, model, members, standing);
  const { added, swaps, dropped, stuck } = diffSubnets(current, wanted);
  const change = (action: 'create' | 'delete', subnets: readonly Subnet[]): Promise<unknown> =>
    sync.apply(subnetsStep(model.name, action, subnets));
  if (!(await sync.succeeds(() => sync.applyEach(added, (some) => change('create', some)))))
    return wanted;

  const leaving = [...swaps.map(([old]) => old), ...dropped].map(({ id }) => id);
  const unrouted = standing.internal ? [] : await confirmUnrouted(sync, current, leaving);
  await sync.unlessHeld(doubtSubnets(leaving, model, sync.intent, unrouted), async () => {
    // Attaching one that it has changes nothing, and shows that the role may attach.
    if (swaps.length > 0 && added.length === 0) await change('create', current.slice(0, 1));
    for (const [old, next] of swaps) {
      await change('delete', [old]);
      await change('create', [next]).catch(async (error: unknown) => {
        if (error instanceof AwsError) await change('create', [old]);
        throw error;
      });
    }
    if (dropped.length > 0) await change('delete', dropped);
  });
  if (stuck) {
    sync.cannotApply(
      'SubnetsNotChanged',
      `AWS cannot swap a load balancer's only subnet for ${wanted.map(({ id }) => id).join()} in the same zone; add a subnet in another zone first`,
    );
  }
  return wanted;
}

/** Those of the leaving subnets that two reads show without a route to the internet. */
async function confirmUnrouted(
  sync: Sync,
  current: readonly Subnet[],
  leaving: readonly string[],
): Promise<string[]> {
  const among = (subnets: readonly Subnet[], ids: readonly string[]): string[] =>
    subnets.filter(({ id, isPublic }) => !isPublic && ids.includes(id)).map(({ id }) => id);
  const suspects = among(current, leaving);
  if (suspects.length === 0) return [];
  return among(await sync.account.subnets(Infinity, sync.signal), suspects);
}
