import {
  type Context,
  controlledBy,
  type Draft,
  ignoring,
  isHeld,
  isNamespaceGone,
  type KubeObject,
  messageOf,
  tryEach,
  waitsFor,
} from '@outtree/controller-framework';
import { Pod, type PodTemplateSpec } from '@outtree/controller-framework/kinds';
import { messagesAbout } from './event-messages.js';
import { inGrowingBatches } from './slow-start.js';
import { refusalWait } from '../waits.js';

type Writing = Pick<Context, 'client' | 'events' | 'onWait'>;

/** What became of several writes. Some may have succeeded although there is an error. */
interface Written<T> {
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
  context: Writing,
  owner: KubeObject,
  draft: Draft<Pod>,
): Promise<void> {
  const { error } = await createAndReport(context, owner, [() => draft]);
  if (error) throw error;
}

/** Hundreds of copies of a large template would fill the memory, so each is made as it is sent. */
export type LazyPod = () => Draft<Pod>;

/** Creates pods in growing batches. A namespace that is being deleted stops it without an error. */
export async function createPods(
  context: Writing,
  owner: KubeObject,
  drafts: readonly LazyPod[],
): Promise<Written<KubeObject>> {
  const { done, error } = await createAndReport(context, owner, drafts);
  return isNamespaceGone(error) ? { done } : { done, error };
}

/** A pod that is already gone is done. One whose deletion is held is neither done nor a failure. */
export async function deletePods<P extends KubeObject>(
  { client, events }: Writing,
  owner: KubeObject,
  pods: readonly P[],
  reasonFor: (pod: P) => string,
  prepare?: (pod: P) => Promise<void>,
): Promise<Written<P>> {
  const done: P[] = [];
  const deleted: P[] = [];
  const error = await failureOf(
    tryEach(pods, Infinity, async (pod) => {
      const existed = await client
        .because(reasonFor(pod), owner)
        .delete(Pod, pod, { prepare: prepare && (() => prepare(pod)) })
        .catch(ignoring(isHeld));
      if (existed) deleted.push(pod);
      if (existed !== undefined) done.push(pod);
    }),
  );
  for (const message of messagesAbout('Deleted', deleted))
    events.normal(owner, 'SuccessfulDelete', message);
  if (error) events.warning(owner, 'FailedDelete', `Cannot delete a pod: ${messageOf(error)}`);
  return { done, error };
}

async function createAndReport(
  { client, events, onWait }: Writing,
  owner: KubeObject,
  drafts: readonly LazyPod[],
): Promise<Written<KubeObject>> {
  const done: KubeObject[] = [];
  const creator = client.because('PodMissing', owner);
  const error = await failureOf(
    inGrowingBatches(drafts, async (draft) => done.push(await creator.create(Pod, draft()))),
  );
  for (const message of messagesAbout('Created', done))
    events.normal(owner, 'SuccessfulCreate', message);
  if (error && !isNamespaceGone(error)) {
    const message = `Cannot create a pod: ${messageOf(error)}`;
    events.warning(owner, 'FailedCreate', message);
    waitsFor({ onWait }, refusalWait(owner, message));
  }
  return { done, error };
}

function failureOf(work: Promise<unknown>): Promise<Error | undefined> {
  return work.then(
    () => undefined,
    (error: unknown) => error as Error,
  );
}
