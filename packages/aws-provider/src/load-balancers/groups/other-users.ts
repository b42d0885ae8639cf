import type { Sync } from '../sync.js';
import { dependenciesOf } from './dependencies.js';
import type { OtherUsers } from './node-rules.js';

/** What all load balancers but the excepted ones depend on. Probes cost two more lists. */
export async function findOtherUsers(
  sync: Sync,
  except: readonly string[],
  { withProbes }: { readonly withProbes: boolean },
): Promise<OtherUsers> {
  const { account } = sync;
  const [classic, network, targetGroups, subnets] = await Promise.all([
    sync.read(account.classic),
    sync.read(account.network),
    withProbes ? sync.read(account.targetGroups) : [],
    withProbes ? sync.read(account.subnets) : [],
  ]);
  return dependenciesOf({ classic, network, targetGroups, subnets }, except);
}
