import {
  type Client,
  controllerIn,
  controllerKey,
  controllerOf,
  ignoring,
  isNotFound,
  keyOf,
  labelOf,
  lookup,
  type Loop,
  matchesSelector,
  reconcileKeys,
  removeFinalizer,
  requeueAfter,
  splitKey,
  type Store,
} from '@outtree/controller-framework';
import { Job, Pod } from '@outtree/controller-framework/kinds';
import { isPodFinished, type PodView } from '../../../views/pods.js';
import { claim } from '../../workloads/family.js';
import { endOf } from '../finished.js';
import { isTracked, TRACKING } from './pods.js';

const JOB_UID = 'batch.kubernetes.io/controller-uid';

/** Counted pods are left out, so that a pass costs no more as they pile up. */
function byJobWhileOpen(pod: PodView): string | undefined {
  const owner = controllerOf(pod);
  return owner?.kind === 'Job' && (isTracked(pod) || !isPodFinished(pod))
    ? `${pod.metadata.namespace}/${owner.uid}`
    : undefined;
}

function byPlaceIfOrphan(pod: PodView): string[] | undefined {
  const { namespace } = pod.metadata;
  return controllerOf(pod) ? undefined : [namespace, `${namespace}/${labelOf(pod, JOB_UID) ?? ''}`];
}

function openPodsOf(pods: Store<PodView>, { metadata }: Job): PodView[] {
  return pods.index(byJobWhileOpen).get(`${metadata.namespace}/${metadata.uid}`);
}

/** The Job's unfinished and uncounted pods, after adopting and releasing. */
export function claimOpenPods(client: Client, pods: Store<PodView>, job: Job): Promise<PodView[]> {
  const { selector = {} } = job.spec;
  const { namespace } = job.metadata;
  const uid = lookup(selector.matchLabels, JOB_UID);
  const orphans = pods.index(byPlaceIfOrphan).get(uid ? `${namespace}/${uid}` : namespace);
  const children = {
    kind: Pod,
    ownedBy: () => openPodsOf(pods, job),
    matching: () => orphans.filter(({ metadata }) => matchesSelector(selector, metadata.labels)),
  };
  return claim(client, Job, job, children, { finalizer: TRACKING });
}

/** Takes out just our finalizer, so it cannot conflict with the kubelet's writes. */
export async function stopTracking(client: Client, pod: PodView): Promise<void> {
  if (!isTracked(pod)) return;
  await client
    .strategicPatch(Pod, pod, { metadata: { '$deleteFromPrimitiveList/finalizers': [TRACKING] } })
    .catch(ignoring(isNotFound));
}

/** Frees the pods whose Job has ended or is gone, which nobody will count. */
export function freeAbandonedPods(
  jobs: Store<Job>,
  pods: Store<PodView>,
  workers: number,
  isOurs: (job: Job) => boolean,
): Loop {
  const stillCounts = (job: Job): boolean => !isOurs(job) || !endOf(job);
  const isAbandoned = (pod: PodView): boolean => {
    if (!isTracked(pod) || (controllerOf(pod) && !controllerKey(pod, Job))) return false;
    const job = controllerIn(jobs, pod);
    return !job || !stillCounts(job);
  };
  return reconcileKeys()
    .named('job_orphan_pod')
    .workers(workers)
    .backoff({ initialMs: 1000, maxMs: 60_000 })
    .onChange(pods, (_before, pod, queue) => {
      if (pod && isAbandoned(pod)) queue.add(keyOf(pod));
    })
    .onChange(jobs, (before, after, queue) => {
      const job = after ?? before;
      if (job && !(after && stillCounts(after)))
        for (const pod of openPodsOf(pods, job)) queue.add(keyOf(pod));
    })
    .withKey(async (key, { client }) => {
      const pod = pods.get(key);
      if (!pod || !isAbandoned(pod)) return undefined;
      const jobKey = controllerKey(pod, Job);
      if (jobKey && !controllerIn(jobs, pod)) {
        // The cache may only be behind, and a pod that is freed early is never counted.
        const live = await client.get(Job, splitKey(jobKey));
        if (live && live.metadata.uid === controllerOf(pod)?.uid) return requeueAfter(1000);
      }
      return removeFinalizer(client.because('JobOver'), Pod, pod, TRACKING);
    });
}
