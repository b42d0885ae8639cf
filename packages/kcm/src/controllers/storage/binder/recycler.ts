import {
  type Context,
  ignoring,
  type Index,
  isForbidden,
  isHeld,
  isInvalid,
  keyOf,
  messageOf,
  type Premise,
  splitKey,
  stillUnchanged,
  type Store,
} from '@outtree/controller-framework';
import { PersistentVolume, PersistentVolumeClaim, Pod } from '@outtree/controller-framework/kinds';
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
      await client.because('RecyclingCancelled', volume).delete(Pod, pod);
  }

  /** Takes the next step for a released volume. */
  async advance(volume: Volume, context: Context): Promise<Notice[]> {
    const { client, clock, events } = context;
    const pod = this.pods.get(this.podFor(volume).metadata);
    if (!pod) return this.#start(volume, context);
    const step = recyclingStep(volume, pod, clock.now());
    if (step === 'free') {
      const freed = await client
        .because('VolumeRecycled')
        .update(PersistentVolume, unbound(volume));
      await setPhase(client, freed, 'Available');
      events.normal(volume, 'VolumeRecycled', 'The volume was emptied, and can be claimed again');
    }
    if (step === 'discard' || step === 'free' || step === 'retry')
      await client.because('RecyclerSpent', volume).delete(Pod, pod).catch(ignoring(isHeld));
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

    const provided: Premise = async (reader) =>
      (await stillUnchanged(PersistentVolume, volume)(reader)) &&
      standingOf(volume, await reader.get(PersistentVolumeClaim, splitKey(claimKey))) ===
        'released';
    try {
      await client
        .because({ reason: 'VolumeReleased', objects: [volume], provided })
        .create(Pod, this.podFor(volume));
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
