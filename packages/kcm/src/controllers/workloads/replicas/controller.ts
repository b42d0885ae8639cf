import {
  claimChildren,
  type Context,
  type Controller,
  defineController,
  flag,
  isDeleting,
  type Kind,
  type LabelSelector,
  type Loop,
  reconcile,
  type Setup,
  stillCurrent,
  waitsFor,
} from '@outtree/controller-framework';
import { wakeAt } from '@outtree/controller-framework/component';
import { ReplicaSet, ReplicationController } from '@outtree/controller-framework/kinds';
import { claimantsIn, podChanged, selectorOf } from '../family.js';
import { createPods, deletePods, podFromTemplate } from '../../../pods/writes.js';
import { provided } from '../../../premise.js';
import { isPodActive, podsIn, type PodView } from '../../../views/pods.js';
import { nextAvailableAt } from '../availability.js';
import { podWaits } from '../waits.js';
import { type Pause, pauseAfterRejections } from './rejections.js';
import { type Pass, type Replicated, replicaStatus } from './status.js';
import { surplusPicker } from './surplus.js';

const MAX_WRITES_PER_PASS = 500;

export const replicaSet: Controller = defineController({
  name: 'replicaset-controller',
  aliases: ['replicaset'],
  summary: 'Keeps the wanted number of pods for each ReplicaSet.',
  serviceAccount: 'replicaset-controller',
  removals: {
    ScaledDown:
      "A pod beyond the replicas of its ReplicaSet, which includes the old pods of a Deployment's rollout.",
  },
  flags: { 'concurrent-replicaset-syncs': flag.workers(5, 'ReplicaSets') },
  setup: (setup) =>
    replicate(setup, {
      kind: ReplicaSet,
      queue: 'replicaset',
      workers: setup.flags['concurrent-replicaset-syncs'],
      selectorOf,
      countsTerminating: setup.gates.enabled('DeploymentReplicaSetTerminatingReplicas'),
    }),
});

export const replicationController: Controller = defineController({
  name: 'replicationcontroller-controller',
  aliases: ['replicationcontroller'],
  summary: 'Keeps the wanted number of pods for each ReplicationController.',
  serviceAccount: 'replication-controller',
  eventSource: 'replication-controller',
  removals: {
    ScaledDown: 'A pod beyond the replicas of its ReplicationController.',
  },
  flags: { 'concurrent-rc-syncs': flag.workers(5, 'ReplicationControllers') },
  setup: (setup) =>
    replicate(setup, {
      kind: ReplicationController,
      queue: 'replicationmanager',
      workers: setup.flags['concurrent-rc-syncs'],
      selectorOf: ({ spec }) => ({ matchLabels: spec.selector }),
      countsTerminating: false,
    }),
});

interface Variant<T extends Replicated> {
  readonly kind: Kind<T>;
  readonly queue: string;
  readonly workers: number;
  readonly selectorOf: (set: T) => LabelSelector;
  readonly countsTerminating: boolean;
}

function replicate<T extends Replicated>(setup: Omit<Setup, 'flags'>, variant: Variant<T>): Loop {
  const { kind, countsTerminating } = variant;
  const sets = setup.cache.of(kind);
  const allPods = podsIn(setup.cache);
  const pickSurplus = surplusPicker(setup, sets, allPods);

  async function resize(
    set: T,
    pods: readonly PodView[],
    context: Context,
  ): Promise<Pass & { readonly pause?: Pause }> {
    const active = pods.filter(isPodActive);
    const missing = (set.spec.replicas ?? 1) - active.length;
    const count = Math.min(Math.abs(missing), MAX_WRITES_PER_PASS);
    if (missing === 0 || isDeleting(set)) return { pods };
    if (missing < 0) {
      const confirmed = provided(stillCurrent(kind, set), context);
      const surplus = pickSurplus(set, active, count);
      const { done, error } = await deletePods(confirmed, set, surplus, () => 'ScaledDown');
      return { pods, deleted: done, failure: error && { reason: 'FailedDelete', error } };
    }
    const pause = pauseAfterRejections(allPods.ownedBy(set), context.clock.now());
    if (pause) {
      context.events.warning(set, 'PodsRejected', describePause(pause));
      waitsFor(context, { reason: 'PodsRejected', message: describePause(pause) });
      return { pods, pause };
    }
    const draft = podFromTemplate(set, set.spec.template);
    const drafts = Array.from({ length: count }, () => () => draft);
    const { done, error } = await createPods(context, set, drafts);
    return { pods, created: done.length, failure: error && { reason: 'FailedCreate', error } };
  }

  return reconcile(sets)
    .named(variant.queue)
    .foldBursts()
    .workers(variant.workers)
    .watches(allPods, claimantsIn(sets, variant.selectorOf), podChanged)
    .with(async (set, context) => {
      const { client, clock } = context;
      const active = await claimChildren(client, {
        owner: set,
        ownerKind: kind,
        children: allPods,
        selector: variant.selectorOf(set),
        considers: isPodActive,
      });
      const terminating = countsTerminating ? allPods.ownedBy(set).filter(isDeleting) : [];
      const pass = await resize(set, [...active, ...terminating], context);
      // The first pods bring another pass, which under load already finds them ready.
      if (!set.status.observedGeneration && pass.created && !pass.failure) return;
      const now = clock.now();
      const status = replicaStatus(set, pass, { now, countsTerminating });
      wakeAt(context, [
        nextAvailableAt(active, set.spec.minReadySeconds, now),
        pass.pause?.until ?? Infinity,
      ]);
      if ((status.availableReplicas ?? 0) < active.length)
        waitsFor(context, podWaits(active, set.spec.minReadySeconds, now));
      await client.updateStatus(kind, set, status);
      if (pass.failure) throw pass.failure.error;
    });
}

function describePause({ rejected, latest: { spec, status } }: Pause): string {
  return `Kubelets rejected the last ${rejected} pods, most recently on node ${spec.nodeName ?? ''} for ${status.reason ?? 'no stated reason'}. New pods are held back; repair or cordon the node, or change the template`;
}
