import {
  annotationOf,
  type Context,
  type Controller,
  controllerIn,
  defineController,
  flag,
  ignoring,
  isAlreadyExists,
  isEquivalent,
  isHeld,
  isNamespaceGone,
  keyOf,
  messageOf,
  type Outcome,
  reconcile,
  ReconcileError,
  requeueAt,
  stillCurrent,
  type Store,
  waitsFor,
  type Whole,
} from '@outtree/controller-framework';
import { Deployment, ReplicaSet } from '@outtree/controller-framework/kinds';
import { withAnnotations } from '../../../labels.js';
import { provided } from '../../../premise.js';
import { claim, claimantsIn, selectorOf } from '../family.js';
import { isPodFinished, podsIn, type PodView } from '../../../views/pods.js';
import { refusalWait } from '../../../waits.js';
import { REVISION } from './annotations.js';
import { createCurrent, type StoredSet, updateSets } from './apply.js';
import { isRecreate, sizeOf } from './limits.js';
import { rollBack } from './rollback.js';
import { nextStep, type Step } from './rollout.js';
import { type Family, setsOf } from './scaling.js';
import { deadlineOf, deploymentStatus, type Pass } from './status.js';
import { findCurrent, hasTemplateOf } from './template.js';
import { rolloutWaits } from './waits.js';

export const deployment: Controller = defineController({
  name: 'deployment-controller',
  aliases: ['deployment'],
  summary: 'Rolls each Deployment from one ReplicaSet to the next.',
  serviceAccount: 'deployment-controller',
  removals: {
    HistoryLimit: "An old, empty ReplicaSet beyond the Deployment's revisionHistoryLimit.",
  },
  flags: { 'concurrent-deployment-syncs': flag.workers(5, 'Deployments') },
  setup({ cache, flags, gates }) {
    const deployments = cache.of(Deployment);
    const sets = cache.of(ReplicaSet);
    const pods = podsIn(cache);
    const countsTerminating = gates.enabled('DeploymentReplicaSetTerminatingReplicas');
    return reconcile(deployments)
      .named('deployment')
      .foldBursts()
      .workers(flags['concurrent-deployment-syncs'])
      .watches(sets, claimantsIn(deployments, selectorOf))
      .onChange(pods, (before, after, queue) => {
        // Only Recreate waits for pods, and only for them to end.
        if (!before || (after && !isPodFinished(after))) return;
        const set = controllerIn(sets, before);
        const owner = set && controllerIn(deployments, set);
        if (owner && isRecreate(owner)) queue.add(keyOf(owner));
      })
      .with((each, context) => sync(each, { sets, pods, countsTerminating }, context));
  },
});

interface Surroundings {
  readonly sets: Store<StoredSet>;
  readonly pods: Store<PodView>;
  readonly countsTerminating: boolean;
}

async function sync(
  deployment: Whole<Deployment>,
  { sets, pods, countsTerminating }: Surroundings,
  context: Context,
): Promise<Outcome> {
  const { client, clock, events } = context;
  const owned = await claim(client, Deployment, deployment, sets);
  const current = findCurrent(deployment, owned);
  const found = { deployment, current, old: owned.filter((set) => set !== current) };
  const step = nextStep(found, (set) => !pods.ownedBy(set).every(isPodFinished));
  const confirmed = isDestructive(step)
    ? provided(stillCurrent(Deployment, deployment), context)
    : context;
  warnOfTrouble(found, step, context);

  let family = await updateSets(found, step.sizes ?? new Map(), confirmed);
  if (step.mode === 'rolling-back') {
    const rollback = rollBack(deployment, setsOf(family));
    await client.because('RollbackRequested').update(Deployment, rollback.deployment);
    events[rollback.type](deployment, rollback.reason, rollback.message);
    return;
  }
  for (const set of step.prune ?? [])
    await confirmed.client
      .because('HistoryLimit', deployment)
      .delete(ReplicaSet, set, { ifUnchanged: true })
      .catch(ignoring(isHeld));

  const rolling = step.mode === 'rolling';
  const report = (outcome: Partial<Pass>): Promise<Deployment['status']> =>
    saveStatus(
      deployment,
      family,
      { now: clock.now(), rolling, countsTerminating, ...outcome },
      context,
    );
  if (step.create !== undefined) {
    const created = await createCurrent(family, step.create, { sets, context }).catch(
      async (error: unknown) => {
        if (isAlreadyExists(error) || isNamespaceGone(error)) throw error;
        await report({ refusal: messageOf(error) });
        const message = `Cannot create a ReplicaSet: ${messageOf(error)}`;
        waitsFor(context, refusalWait(deployment, message, 'ReplicaSetCreateError'));
        throw new ReconcileError('ReplicaSetCreateError', message);
      },
    );
    if (created === 'collision') {
      const collisionCount = (deployment.status.collisionCount ?? 0) + 1;
      await client.updateStatus(Deployment, deployment, { ...deployment.status, collisionCount });
      return;
    }
    family = { ...family, current: created };
  }
  const status = await report({ created: step.create !== undefined });
  waitsFor(
    context,
    rolloutWaits(found, status, (set) => pods.ownedBy(set)),
  );
  return rolling ? requeueAt(clock.now(), deadlineOf(deployment, status.conditions)) : undefined;
}

function isDestructive({ sizes = new Map(), prune = [] }: Step): boolean {
  return prune.length > 0 || [...sizes].some(([set, size]) => size < sizeOf(set));
}

function warnOfTrouble({ deployment, current }: Family, step: Step, { events }: Context): void {
  if (current && !hasTemplateOf(deployment, current)) {
    const message = `The template of ReplicaSet ${current.metadata.name} was altered as it was created, and is used as it is. Make admission webhooks change pods or Deployments, not ReplicaSets`;
    events.warning(deployment, 'ReplicaSetTemplateAltered', message);
  }
  if (step.mode === 'rescaling' && step.sizes?.size === 0) {
    const message =
      'The ReplicaSets were sized for another spec.replicas, and no resizing fits the present one. To go on, scale the Deployment, or scale its old ReplicaSets to zero';
    events.warning(deployment, 'RolloutBlocked', message);
  }
}

/** The revision annotation goes with the status, where it does not raise the generation. */
async function saveStatus(
  deployment: Whole<Deployment>,
  family: Family,
  pass: Pass,
  { client }: Context,
): Promise<Deployment['status']> {
  const status = deploymentStatus(family, pass);
  const revision = family.current && annotationOf(family.current, REVISION);
  const revised = revision ? withAnnotations(deployment, { [REVISION]: revision }) : deployment;
  const wanted = { ...revised, status };
  if (!isEquivalent(deployment, wanted)) await client.update(Deployment, wanted, 'status');
  return status;
}
