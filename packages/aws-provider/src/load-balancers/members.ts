import { CloudError } from '@outtree/cloud-provider-api';
import { AwsError, hasCode } from '../clients/errors.js';
import { type Roster, someOf } from './backends.js';
import { doubtBackends } from './doubts.js';
import { diffMembers } from './member-diff.js';
import type { Step, Sync } from './sync.js';

/** The instances of a classic ELB, or the targets of a target group. */
export interface Pool {
  /** Differs for a pool that is made again under the same name. */
  readonly id: string;
  readonly members: readonly string[];
  readonly mostInRequest: number;
  step(action: 'create' | 'delete', members: readonly string[]): Step;
}

const FULL = ['TooManyTargets', 'TooManyRegistrationsForTargetId'];
const UNFIT = ['InvalidTarget', 'InvalidInstance'];

/** New members come first, unless only the leaving of old ones makes room for them. */
export async function syncMembers(
  sync: Sync,
  pool: Pool,
  wanted: readonly string[],
  { members: nodes, strangers }: Roster,
): Promise<void> {
  const belief = sync.account.recentMembers.believe(pool.id, pool.members, sync.now);
  const { missing, leaving, doubted } = diffMembers(belief, wanted, strangers);

  let refused = await write(sync, pool, 'create', missing);
  const isFull = [...refused.values()].some((error) => hasCode(error, ...FULL));
  // The old members are better than none.
  if (refused.size === 0 || refused.size < wanted.length || isFull) {
    await sync.part(() => remove(sync, pool, leaving));
    if (isFull && leaving.length > 0)
      refused = await write(sync, pool, 'create', [...refused.keys()]);
  }
  await sync.unlessHeld(doubtBackends(doubted), () => remove(sync, pool, doubted));

  const [cause] = refused.values();
  if (!cause) return;
  const names = nodes.filter(({ instance }) => refused.has(instance.id)).map(({ node }) => node);
  throw new CloudError(`Node ${someOf(names)} gets no traffic: ${cause.message}`, { cause });
}

async function remove(sync: Sync, pool: Pool, members: readonly string[]): Promise<void> {
  const refusals = [...(await write(sync, pool, 'delete', members)).values()];
  const failure = refusals.find(({ code }) => !UNFIT.includes(code));
  if (failure) throw failure;
}

/** Resolves to the members that AWS refused. One bad member fails a request, so halves are tried. */
async function write(
  sync: Sync,
  pool: Pool,
  action: 'create' | 'delete',
  members: readonly string[],
): Promise<Map<string, AwsError>> {
  const refused = new Map<string, AwsError>();
  const queue = chunks(members, pool.mostInRequest);
  for (let some = queue.shift(); some; some = queue.shift()) {
    try {
      const { performed } = await sync.apply(pool.step(action, some));
      if (performed) sync.account.recentMembers.note(pool.id, some, action === 'create', sync.now);
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      if (some.length > 1 && hasCode(error, ...FULL, ...UNFIT)) {
        queue.unshift(...chunks(some, Math.ceil(some.length / 2)));
        continue;
      }
      const hit = UNFIT.includes(error.code) ? some : [some, queue.splice(0)].flat(2);
      for (const member of hit) refused.set(member, error);
    }
  }
  return refused;
}

function chunks<T>(items: readonly T[], size: number): (readonly T[])[] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}
