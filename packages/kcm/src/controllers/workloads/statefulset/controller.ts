import {
  changed,
  type Context,
  type Controller,
  defineController,
  type Events,
  flag,
  isDeleting,
  keyOf,
  reconcile,
  ReconcileError,
  stillCurrent,
  type Store,
  waitsFor,
  type Whole,
} from '@outtree/controller-framework';
import { wakeAt } from '@outtree/controller-framework/component';
import {
  ControllerRevision,
  PersistentVolumeClaim,
  StatefulSet,
} from '@outtree/controller-framework/kinds';
import { provided } from '../../../premise.js';
import { claim, claimantsIn, podChanged, selectorOf } from '../family.js';
import { podsIn, type PodView } from '../../../views/pods.js';
import { nextAvailableAt } from '../availability.js';
import { FailureBackoff } from '../failure-backoff.js';
import { claimRevisions, pruneRevisions, recordRevision } from '../revision-writes.js';
import { nextRevision, templateIn } from '../revisions.js';
import { carryOut, workIn } from './apply.js';
import { byClaimPrefix, claimPrefixOf, Claims } from './claims.js';
import { beyondHistory, findUpdateRevision } from './history.js';
import { isMember, type Version } from './identity.js';
import { reportAvailability } from './metrics.js';
import { type Plan, planPods, type Snapshot, staysCurrent, strategyOf } from './plan.js';
import { blockedSince, statefulSetStatus } from './status.js';
import { statefulSetWaits } from './waits.js';

const HASH_LABEL = 'controller.kubernetes.io/hash';
const SEMANTIC_COMPARISON = 'StatefulSetSemanticRevisionComparison';

export const statefulSet: Controller = defineController({
  name: 'statefulset-controller',
  aliases: ['statefulset'],
  summary: 'Gives each StatefulSet its numbered pods and their claims, and updates them in order.',
  serviceAccount: 'statefulset-controller',
  removals: {
    ScaledDown: 'A pod whose ordinal the StatefulSet no longer wants.',
    PodEnded: 'A pod that has ended, so that another can take its place.',
    PodOutdated: 'A pod of an earlier template.',
    HistoryLimit: "An old ControllerRevision beyond the StatefulSet's revisionHistoryLimit.",
  },
  flags: { 'concurrent-statefulset-syncs': flag.workers(5, 'StatefulSets') },
  setup({ cache, flags, gates, metrics }) {
    const sets = cache.of(StatefulSet);
    const honoursMaxUnavailable = gates.enabled('MaxUnavailableStatefulSet');
    if (honoursMaxUnavailable) reportAvailability(metrics, sets);
    const surroundings: Surroundings = {
      rules: {
        honoursMaxUnavailable,
        completesOnDelete: gates.enabled('StatefulSetOnDeleteCompletes'),
      },
      strategies: [
        'RollingUpdate',
        'OnDelete',
        ...(gates.enabled('StatefulSetRecreateStrategy') ? ['Recreate'] : []),
      ],
      // On in every release, since a newer API server's bytes differ even while it emulates one.
      comparesMeaning: gates.enabled(SEMANTIC_COMPARISON) || !gates.given.has(SEMANTIC_COMPARISON),
      pods: podsIn(cache),
      revisions: cache.of(ControllerRevision),
      claims: new Claims(
        cache.of(PersistentVolumeClaim),
        gates.enabled('StatefulSetAutoDeletePVC'),
      ),
      backoff: new FailureBackoff({ initialMs: 1000, maxMs: 60_000 }),
    };
    const claimants = claimantsIn(sets, selectorOf);
    return reconcile(sets)
      .named('statefulset')
      .workers(flags['concurrent-statefulset-syncs'])
      .watches(surroundings.pods, claimants, podChanged)
      .watches(surroundings.revisions, claimants)
      .watches(
        surroundings.claims.store,
        (each) => sets.index(byClaimPrefix).get(claimPrefixOf(each)).map(keyOf),
        changed(({ metadata }) => metadata.ownerReferences),
      )
      .with((set, context) => sync(set, surroundings, context));
  },
});

interface Surroundings {
  readonly rules: Pick<Snapshot, 'honoursMaxUnavailable' | 'completesOnDelete'>;
  readonly strategies: readonly string[];
  readonly comparesMeaning: boolean;
  readonly pods: Store<PodView>;
  readonly revisions: Store<ControllerRevision>;
  readonly claims: Claims;
  readonly backoff: FailureBackoff;
}

async function sync(
  set: Whole<StatefulSet>,
  around: Surroundings,
  context: Context,
): Promise<void> {
  const { client, clock, events } = context;
  const { revisions, claims, backoff } = around;
  if (!around.strategies.includes(strategyOf(set))) {
    const message = `The pods are left as they are, because the update strategy ${strategyOf(set)} is unknown or its feature gate is off`;
    throw new ReconcileError('UnknownStrategy', message, { terminal: true });
  }
  const history = await claimRevisions(client, revisions, StatefulSet, set);
  const match = findUpdateRevision(set, history, around.comparesMeaning);
  // The garbage collector is taking its revisions away, and would have to take a new one too.
  if (!match && isDeleting(set)) return;
  const latest = history.at(-1);
  const { revision: update, collisionCount = 0 } = await recordRevision(client, revisions, {
    owner: set,
    match,
    number: match && match === latest ? match.revision : nextRevision(latest?.revision),
    hashLabel: HASH_LABEL,
  });
  const current =
    history.find(({ metadata }) => metadata.name === set.status.currentRevision) ?? update;
  const pods = await claim(client, StatefulSet, set, around.pods, {
    belongs: (pod) => isMember(set, pod),
  });
  const now = clock.now();
  const snapshot: Snapshot = {
    set,
    pods,
    now,
    current: current.metadata.name,
    update: update.metadata.name,
    ...around.rules,
  };

  const plan = planPods(snapshot);
  const placeOf = (pod: PodView): string =>
    `${set.metadata.uid}/${set.metadata.generation ?? 0}/${pod.metadata.name}`;
  const held = plan.replace.filter((pod) => backoff.dueAt(placeOf(pod)) > now);
  wakeAt(context, [
    warnOfTrouble(snapshot, plan, held, events),
    nextAvailableAt(pods, set.spec.minReadySeconds, now),
    ...held.map((pod) => backoff.dueAt(placeOf(pod))),
  ]);
  const replace = plan.replace.filter((pod) => !held.includes(pod));
  const work = workIn({ ...plan, replace }, set, claims);
  const prune = isDeleting(set) ? [] : beyondHistory(snapshot, history);
  // Even an owner reference is destructive: a claim goes at once if its owner is gone.
  const confirmed = provided(stillCurrent(StatefulSet, set), context);

  const deleted: PodView[] = [];
  const onDeleted = (pod: PodView): void => {
    deleted.push(pod);
    if (replace.includes(pod)) backoff.record(placeOf(pod), now);
  };
  const versionFor = (ordinal: number): Version =>
    current !== update && staysCurrent(snapshot, ordinal)
      ? { name: snapshot.current, template: templateIn(current) }
      : { name: snapshot.update, template: set.spec.template };
  try {
    await carryOut(work, { set, claims, versionFor, onDeleted }, confirmed);
  } finally {
    const status = statefulSetStatus(snapshot, deleted);
    waitsFor(context, statefulSetWaits(snapshot, plan, status));
    await client.updateStatus(StatefulSet, set, { ...status, collisionCount });
  }
  await pruneRevisions(confirmed.client, set, prune);
}

/** Says what the set waits for, where only the user can help. Returns when to look again. */
function warnOfTrouble(
  snapshot: Snapshot,
  { blocker }: Plan,
  held: readonly PodView[],
  events: Events,
): number {
  const { set, now } = snapshot;
  for (const { metadata } of held) {
    const message = `Pod ${metadata.name} keeps failing, so its replacements are spaced out. Its status says why`;
    events.warning(set, 'PodKeepsFailing', message);
  }
  if (!blocker) return Infinity;
  const blockedAt = blockedSince(snapshot, blocker);
  if (blockedAt > now) return blockedAt;
  const message = `The rollout waits for pod ${blocker.metadata.name}, which is outdated and not ready. If it cannot become ready, delete it`;
  events.warning(set, 'RolloutBlocked', message);
  return Infinity;
}
