import {
  type Context,
  type Controller,
  controllerOf,
  defineController,
  flag,
  isDeleting,
  isEqual,
  keyOf,
  reconcile,
  stillCurrent,
  type Store,
  waitsFor,
  type Whole,
} from '@outtree/controller-framework';
import { wakeAt } from '@outtree/controller-framework/component';
import { ControllerRevision, DaemonSet } from '@outtree/controller-framework/kinds';
import { claim, claimantsIn, podChanged, selectorOf } from '../family.js';
import { createPods, deletePods } from '../../../pods/writes.js';
import { provided } from '../../../premise.js';
import { nodesIn, type NodeView } from '../../../views/nodes.js';
import { podsIn, type PodView } from '../../../views/pods.js';
import { nextAvailableAt } from '../availability.js';
import { FailureBackoff } from '../failure-backoff.js';
import { pruneRevisions } from '../revision-writes.js';
import { daemonSetStatus, surveyFleet } from './fleet.js';
import { beyondHistory } from './history.js';
import { recordHistory, relabelPods } from './history-writes.js';
import { fitOf } from './placement.js';
import { planPods, removalReasons } from './plan.js';
import { draftPod, targetNodeOf } from './template.js';
import { daemonSetWaits } from './waits.js';

const MAX_WRITES_PER_PASS = 250;

export const daemonSet: Controller = defineController({
  name: 'daemonset-controller',
  aliases: ['daemonset'],
  summary: "Runs each DaemonSet's pod on every node that fits it, and rolls updates out.",
  serviceAccount: 'daemon-set-controller',
  removals: {
    NodeUnfit:
      "A pod whose Node is gone, or no longer fits the DaemonSet's selector, affinity or tolerations.",
    PodEnded: 'A pod that has ended, so that another can take its place.',
    PodOutdated: 'A pod of an earlier template.',
    DuplicatePod: 'A second pod of the current template on one Node.',
    HistoryLimit: "An old ControllerRevision beyond the DaemonSet's revisionHistoryLimit.",
  },
  flags: { 'concurrent-daemonset-syncs': flag.workers(2, 'DaemonSets') },
  setup({ cache, flags }) {
    const sets = cache.of(DaemonSet);
    const surroundings: Surroundings = {
      nodes: nodesIn(cache),
      pods: podsIn(cache),
      revisions: cache.of(ControllerRevision),
      backoff: new FailureBackoff({ initialMs: 1000, maxMs: 15 * 60_000 }),
    };
    const claimants = claimantsIn(sets, selectorOf);
    return reconcile(sets)
      .named('daemonset')
      .foldBursts()
      .workers(flags['concurrent-daemonset-syncs'])
      .watches(surroundings.pods, claimants, podChanged)
      .onChange(surroundings.revisions, (before, after, queue) => {
        // Whoever adds a twin of a revision expects to find both, and a pass would prune one.
        if (!before && after && controllerOf(after)) return;
        for (const key of [before, after].flatMap((each) => (each && claimants(each)) ?? []))
          queue.add(key);
      })
      .onChange(surroundings.nodes, (before, after, queue) => {
        if (before && after && isPlacedAlike(before, after)) return;
        for (const set of sets.list()) {
          const fit = fitOf(set);
          if (!before || !after || fit(before) !== fit(after)) queue.add(keyOf(set));
        }
      })
      .with((set, context) => (isDeleting(set) ? undefined : sync(set, surroundings, context)));
  },
});

interface Surroundings {
  readonly nodes: Store<NodeView>;
  readonly pods: Store<PodView>;
  readonly revisions: Store<ControllerRevision>;
  readonly backoff: FailureBackoff;
}

function isPlacedAlike(a: NodeView, b: NodeView): boolean {
  return isEqual(a.metadata.labels, b.metadata.labels) && isEqual(a.spec.taints, b.spec.taints);
}

async function sync(set: Whole<DaemonSet>, around: Surroundings, context: Context): Promise<void> {
  const { client, clock, events } = context;
  const { backoff } = around;
  const history = await recordHistory(client, around.revisions, set);
  const { hash, collisionCount } = history;
  const pods = await claim(client, DaemonSet, set, around.pods);
  // The changed pods queue the set again.
  if (await relabelPods(client, history, pods)) return;

  const now = clock.now();
  const fleet = surveyFleet(set, { nodes: around.nodes.list(), pods, hash, now });
  const placeOf = (pod: PodView): string =>
    `${set.metadata.uid}/${set.metadata.generation ?? 0}/${targetNodeOf(pod) ?? ''}`;
  const dueAt = (pod: PodView): number =>
    hasFailed(pod) ? backoff.dueAt(placeOf(pod)) : -Infinity;
  const plan = planPods(fleet, (pod) => dueAt(pod) > now);
  const retries = pods.map(dueAt).filter((time) => time > now);
  wakeAt(context, [nextAvailableAt(pods, set.spec.minReadySeconds, now), ...retries]);
  const doomed = [...plan.replace, ...plan.remove].slice(0, MAX_WRITES_PER_PASS);
  const prune = beyondHistory(set, history, pods);
  const removes = doomed.length + prune.length > 0;
  const confirmed = removes ? provided(stillCurrent(DaemonSet, set), context) : context;

  const drafts = plan.create
    .slice(0, MAX_WRITES_PER_PASS)
    .map((node) => () => draftPod(set, hash, node));
  const created = await createPods(confirmed, set, drafts);
  const deleted = await deletePods(confirmed, set, doomed, removalReasons(fleet));
  for (const pod of deleted.done.filter((each) => plan.replace.includes(each))) {
    const subject = `pod ${pod.metadata.name} on node ${targetNodeOf(pod) ?? ''}`;
    if (hasFailed(pod)) {
      backoff.record(placeOf(pod), now);
      events.warning(set, 'FailedDaemonPod', `Replacing ${subject}, which failed`);
    } else events.normal(set, 'SucceededDaemonPod', `Replacing ${subject}, which ended`);
  }
  const status = daemonSetStatus(fleet);
  waitsFor(context, daemonSetWaits(fleet, status, now));
  await client.updateStatus(DaemonSet, set, { ...status, collisionCount });
  const error = created.error ?? deleted.error;
  if (error) throw error;
  await pruneRevisions(confirmed.client, set, prune);
}

function hasFailed({ status }: PodView): boolean {
  return status.phase === 'Failed';
}
