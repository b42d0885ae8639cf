import {
  type Context,
  controlledBy,
  type Draft,
  isNamespaceGone,
  type KubeObject,
  messageOf,
} from '@outtree/controller-framework';
import { Pod, type PodTemplateSpec } from '@outtree/controller-framework/kinds';
import { allAtOnce, inGrowingBatches } from './slow-start.js';

type Writing = Pick<Context, 'client' | 'events'>;

/** What became of several writes. Some may have succeeded although there is an error. */
export interface Written<T> {
  readonly done: T[];
  readonly error?: Error;
}

/** A pod that `owner` controls, with a name generated from the owner's. */
export function podFromTemplate(owner: KubeObject, template: PodTemplateSpec = {}): Draft<Pod> {
  const { labels, annotations, finalizers } = template.metadata ?? {};
  return {
    metadata: {
      namespace: owner.metadata.namespace,
      generateName: `${owner.metadata.name}-`,
      labels,
      annotations,
      finalizers,
      ownerReferences: [controlledBy(owner)],
    },
    spec: template.spec,
  };
}

/** Creates the pod, and records on its owner how that went. */
export async function createPod(
  { client, events }: Writing,
  owner: KubeObject,
  draft: Draft<Pod>,
): Promise<KubeObject> {
  try {
    const pod = await client.create(Pod, draft);
    events.normal(owner, 'SuccessfulCreate', `Created pod ${pod.metadata.name}`);
    return pod;
  } catch (error) {
    if (!isNamespaceGone(error))
      events.warning(owner, 'FailedCreate', `Cannot create a pod: ${messageOf(error)}`);
    throw error;
  }
}

/** Deletes the pod, and records on its owner how that went. One that is gone is no failure. */
export async function deletePod(
  { client, events }: Writing,
  owner: KubeObject,
  pod: KubeObject,
): Promise<void> {
  const { name } = pod.metadata;
  try {
    if (await client.delete(Pod, pod))
      events.normal(owner, 'SuccessfulDelete', `Deleted pod ${name}`);
  } catch (error) {
    events.warning(owner, 'FailedDelete', `Cannot delete pod ${name}: ${messageOf(error)}`);
    throw error;
  }
}

/** Creates pods in growing batches. A namespace that is being deleted stops it without an error. */
export async function createPods(
  context: Writing,
  owner: KubeObject,
  drafts: readonly Draft<Pod>[],
): Promise<Written<KubeObject>> {
  const done: KubeObject[] = [];
  try {
    await inGrowingBatches(drafts, async (draft) =>
      done.push(await createPod(context, owner, draft)),
    );
    return { done };
  } catch (error) {
    return isNamespaceGone(error) ? { done } : { done, error: error as Error };
  }
}

export async function deletePods<P extends KubeObject>(
  context: Writing,
  owner: KubeObject,
  pods: readonly P[],
): Promise<Written<P>> {
  const done: P[] = [];
  try {
    await allAtOnce(pods, async (pod) => {
      await deletePod(context, owner, pod);
      done.push(pod);
    });
    return { done };
  } catch (error) {
    return { done, error: error as Error };
  }
}
