import {
  type Cache,
  changed,
  type Context,
  keyOf,
  type Loop,
  reconcileKeys,
  waitsFor,
  type Whole,
} from '@outtree/controller-framework';
import {
  PersistentVolume,
  PersistentVolumeClaim,
  StorageClass,
} from '@outtree/controller-framework/kinds';
import { isPodFinished, podsIn, type PodView } from '../../../views/pods.js';
import { claimKeysOf, claimRefKey } from '../claims.js';
import { type Notice, NoticeBoard } from '../notices.js';
import { type ClaimDecision, decideNamed, decideOpen, hasBeenBound } from './claim-decision.js';
import * as edits from './edits.js';
import { classOf, isFree } from './matching.js';
import type { Operations } from './operations.js';
import { claimWaits } from './waits.js';
import { save, setPhase, type Volume } from './writes.js';

const MAX_RETRY_MS = 15_000;

type Claim = Whole<PersistentVolumeClaim>;

function isOpen(claim: PersistentVolumeClaim): boolean {
  return !claim.spec.volumeName && !hasBeenBound(claim);
}

const classIfOpen = (claim: Claim): string | undefined =>
  isOpen(claim) ? `class ${classOf(claim)}` : undefined;
const classIfFree = (volume: Volume): string | undefined =>
  isFree(volume) ? `class ${classOf(volume)}` : undefined;
const volumeNameOf = ({ spec }: Claim): string | undefined => spec.volumeName;

/** Finds each claim a volume, or asks a provisioner for one. */
export function claimLoop(cache: Cache, mayProvision: boolean, operations: Operations): Loop {
  const [volumes, claims] = [cache.of(PersistentVolume), cache.of(PersistentVolumeClaim)];
  const [classes, pods] = [cache.of(StorageClass), podsIn(cache)];
  const [open, naming] = [claims.index(classIfOpen), claims.index(volumeNameOf)];
  const [free, reserved] = [volumes.index(classIfFree), volumes.index(claimRefKey)];
  const users = pods.index(claimKeysOf);
  const board = new NoticeBoard();
  /** Cached volumes that another claim is binding, so that a burst does not fight over one. */
  const taken = new WeakSet<Volume>();

  const unscheduledUsers = (claim: Claim): PodView[] =>
    users.get(keyOf(claim)).filter((pod) => !pod.spec.nodeName && !isPodFinished(pod));

  const decide = (claim: Claim): ClaimDecision<Volume> => {
    if (!isOpen(claim)) return decideNamed(claim, volumes.get(claim.spec.volumeName ?? ''));
    const untaken = free.get(classIfOpen(claim) ?? '').filter((volume) => !taken.has(volume));
    return decideOpen(claim, {
      volumes: [...reserved.get(keyOf(claim)), ...untaken],
      classes: classes.list(),
      unscheduledPod: unscheduledUsers(claim)[0]?.metadata.name,
      mayProvision,
    });
  };

  const settle = async (cached: Claim, context: Context): Promise<Notice | undefined> => {
    const { client } = context;
    const claim = await save(
      client.because('CsiMigration'),
      PersistentVolumeClaim,
      cached,
      edits.withClaimMigration(cached),
    );
    let decision = decide(claim);
    const name = claim.spec.volumeName;
    if (decision.action === 'lose' && claim.status.phase !== 'Lost' && name)
      decision = decideNamed(claim, await client.get(PersistentVolume, { name }));
    if (decision.action !== 'bind') {
      waitsFor(context, claimWaits(claim, decision, unscheduledUsers(claim)));
      return carryOut(claim, decision, operations, context);
    }

    const { volume } = decision;
    taken.add(volume);
    await bind(claim, volume, context).catch((error: unknown) => {
      taken.delete(volume);
      // Others may have passed the volume over meanwhile, and this claim may never try again.
      for (const rival of open.get(classIfFree(volume) ?? '')) loop.add(keyOf(rival), MAX_RETRY_MS);
      throw error;
    });
    operations.finish(claim);
    return undefined;
  };

  const loop: Loop = reconcileKeys()
    .named('claims')
    .watches(claims, keyOf)
    .explains({ kind: PersistentVolumeClaim })
    .onChange(claims, (before, after) => {
      if (before && !after) operations.forget(before);
    })
    .watches(volumes, (volume) => [
      ...naming.get(volume.metadata.name).map(keyOf),
      ...[claimRefKey(volume) ?? []].flat(),
    ])
    .onChange(volumes, (_before, after, queue) => {
      const offered = after && classIfFree(after);
      if (offered) for (const claim of open.get(offered)) queue.add(keyOf(claim));
    })
    .watches(classes, ({ metadata }) =>
      [metadata.name, ''].flatMap((name) => open.get(`class ${name}`).map(keyOf)),
    )
    .watches(
      pods,
      (pod) => (pod.spec.nodeName ? undefined : claimKeysOf(pod)),
      changed(({ spec }) => spec.nodeName),
    )
    .backoff({ initialMs: 5, maxMs: MAX_RETRY_MS })
    .withKey(async (key, context) => {
      const claim = claims.get(key);
      const notice = claim && (await settle(claim, context));
      return board.show(key, notice ? [notice] : [], context);
    });
  return loop;
}

/** The volume goes first: its version decides a race, and a binding that is cut short resumes. */
async function bind(claim: Claim, volume: Volume, { client }: Context): Promise<void> {
  const binder = client.because('Binding', claim, volume);
  const held = await save(binder, PersistentVolume, volume, edits.boundToClaim(volume, claim));
  await setPhase(client, held, 'Bound');
  const named = edits.boundToVolume(claim, volume.metadata.name);
  const bound = await save(binder, PersistentVolumeClaim, claim, named);
  await client.updateStatus(PersistentVolumeClaim, bound, edits.boundStatus(bound, volume));
}

async function carryOut(
  claim: Claim,
  decision: Exclude<ClaimDecision<Volume>, { action: 'bind' }>,
  operations: Operations,
  { client }: Context,
): Promise<Notice | undefined> {
  if (decision.action === 'assign-class') {
    const spec = { ...claim.spec, storageClassName: decision.className };
    await operations.assigning(
      client.because('DefaultClass').update(PersistentVolumeClaim, { ...claim, spec }),
    );
    return undefined;
  }
  if (decision.action === 'provision') {
    const asking = edits.withProvisioner(claim, decision.provisioner);
    operations.begin(claim, 'provision', decision.provisioner);
    await save(client.because('ProvisioningNeeded'), PersistentVolumeClaim, claim, asking).catch(
      (error: unknown) => {
        operations.fail(claim);
        throw error;
      },
    );
  } else {
    const status = edits.unboundStatus(claim, decision.action === 'lose' ? 'Lost' : 'Pending');
    await client.updateStatus(PersistentVolumeClaim, claim, status);
  }
  return decision.notice;
}
