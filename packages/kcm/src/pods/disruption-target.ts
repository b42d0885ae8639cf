import { type Client, findCondition, type Why, withCondition } from '@outtree/controller-framework';
import { Pod, type PodCondition } from '@outtree/controller-framework/kinds';
import type { PodView } from '../views/pods.js';
import { patchPodStatus } from './status.js';

export const DISRUPTION_TARGET = 'DisruptionTarget';

interface Disruption {
  readonly reason: string;
  readonly message: string;
  /** Leaves out the pod's generation, as upstream does for some reasons. */
  readonly observedGeneration?: undefined;
}

/** The condition that tells a pod's owner that its end is no fault of its own. */
export function disruptionCondition(
  pod: PodView,
  disruption: Disruption,
  now: number,
): PodCondition | undefined {
  const current = findCondition(pod.status.conditions, DISRUPTION_TARGET);
  if (current?.status === 'True' && current.reason === disruption.reason) return undefined;
  const wanted = {
    type: DISRUPTION_TARGET,
    status: 'True',
    observedGeneration: pod.metadata.generation,
    ...disruption,
  };
  return withCondition<PodCondition>(current && [current], wanted, now)[0];
}

/** Marks the pod and deletes it. Fails with a conflict if it has changed since it was judged. */
export async function evictPod(
  client: Client,
  why: Why,
  pod: PodView,
  disruption: Disruption,
  now: number,
): Promise<void> {
  const condition = disruptionCondition(pod, disruption, now);
  const mark = async (): Promise<void> => {
    await patchPodStatus(
      client.because(why),
      pod,
      { conditions: [condition] },
      { ifUnchanged: true },
    );
  };
  await client.because(why).delete(Pod, pod, condition ? { prepare: mark } : { ifUnchanged: true });
}
