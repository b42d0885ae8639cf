import {
  type Context,
  type Index,
  isForbidden,
  isInvalid,
  keyOf,
  messageOf,
  splitKey,
  type Store,
} from '@outtree/controller-framework';
import { PersistentVolume, PersistentVolumeClaim, Pod } from '@outtree/controller-framework/kinds';
import { isUnchanged } from '../../../common/live-owner.js';
import { isPodFinished, type PodView } from '../../../views/pods.js';
import { claimKeysOf, claimRefKey } from '../claims.js';
import { normal, type Notice, warning } from '../notices.js';
import { unbound } from './edits.js';
import { recyclersOf, recyclingStep } from './recycler-decision.js';
import { RECYCLER_PREFIX, type RecyclerPods } from './recycler-pod.js';
import { standingOf } from './volume-decision.js';
import { setPhase, type Volume } from './writes.js';

const FAILED = 'VolumeFailedRecycle';

export function recycledVolumeName({ metadata: { name } }: PodView): string | undefined {
  return name.startsWith(RECYCLER_PREFIX) ? name.slice(RECYCLER_PREFIX.length) : undefined;
}

/** Empties released volumes with a pod each. The pod is the only state, so a restart loses none. */
export class Recycler {
  readonly #recyclers: Index<PodView>;
  readonly #users: Index<PodView>;

  constructor(
    private readonly pods: Store<PodView>,
    private readonly claims: Store<PersistentVolumeClaim>,
    private readonly podFor: RecyclerPods,
  ) {
    this.#recyclers = pods.index(recycledVolumeName);
    this.#users = pods.index(claimKeysOf);
  }

  /** Removes the pod of a volume that is no longer to be emptied. */
  async cancel(volume: Volume, { client }: Context): Promise<void> {
    for (const pod of recyclersOf(volume, this.#recyclers.get(volume.metadata.name)))
      await client.delete(Pod, pod);
  }

  /** Takes the next step for a released volume. */
  async advance(volume: Volume, context: Context): Promise<Notice[]> {
    const { client, clock, events } = context;
    const pod = this.pods.get(this.podFor(volume).metadata);
    if (!pod) return this.#start(volume, context);
    const step = recyclingStep(volume, pod, clock.now());
    if (step === 'free') {
      await setPhase(client, await client.update(PersistentVolume, unbound(volume)), 'Available');
      events.normal(volume, 'VolumeRecycled', 'The volume was emptied, and can be claimed again');
    }
    if (step === 'discard' || step === 'free' || step === 'retry') await client.delete(Pod, pod);
    if (step !== 'fail' && step !== 'retry') return [];
    return fail(volume, `Pod ${keyOf(pod)} could not empty the volume; see its log`, context);
  }

  async #start(volume: Volume, context: Context): Promise<Notice[]> {
    const { client } = context;
    const claimKey = claimRefKey(volume) ?? '';
    // With a new claim of that name, the pods that name it use another volume.
    const user =
      !this.claims.get(claimKey) && this.#users.get(claimKey).find((pod) => !isPodFinished(pod));
    if (user) return [normal(volume, FAILED, `Waiting until pod ${keyOf(user)} has ended`)];

    if (!(await isUnchanged(client, PersistentVolume, volume))) return [];
    const claim = await client.get(PersistentVolumeClaim, splitKey(claimKey));
    if (standingOf(volume, claim) !== 'released') return [];
    try {
      await client.create(Pod, this.podFor(volume));
      return [];
    } catch (error) {
      if (!isForbidden(error) && !isInvalid(error)) throw error;
      return fail(volume, `Cannot create the recycler pod: ${messageOf(error)}`, context);
    }
  }
}

async function fail(volume: Volume, message: string, { client }: Context): Promise<Notice[]> {
  await setPhase(client, volume, 'Failed', message);
  return [warning(volume, FAILED, message)];
}
