import {
  changed,
  type Controller,
  controllerOf,
  defineController,
  flag,
  keyOf,
  type LabelSelector,
  type Loop,
  messageOf,
  reconcile,
  ReconcileError,
  reconcileKeys,
  requeueAt,
  type Store,
  timestamp,
  waitsFor,
} from '@outtree/controller-framework';
import { PodDisruptionBudget } from '@outtree/controller-framework/kinds';
import { DISRUPTION_TARGET } from '../../../pods/disruption-target.js';
import { patchPodStatus } from '../../../pods/status.js';
import { podChanged } from '../../workloads/family.js';
import { KindFinder } from '../../../scale/kind-finder.js';
import { podsIn, type PodView } from '../../../views/pods.js';
import { assess, closed, needsScale } from './budget.js';
import { Owners, type Workload } from './owners.js';
import { staleAt } from './stale-target.js';
import { budgetWaits } from './waits.js';

export const disruption: Controller = defineController({
  name: 'disruption-controller',
  aliases: ['disruption'],
  summary: 'Works out how many evictions each PodDisruptionBudget allows.',
  serviceAccount: 'disruption-controller',
  eventSource: 'controllermanager',
  flags: { 'concurrent-disruption-syncs': flag.workers(5, 'PodDisruptionBudgets') },
  setup({ cache, flags }) {
    const budgets = cache.of(PodDisruptionBudget);
    const allPods = podsIn(cache);
    const owners = new Owners(cache, new KindFinder());
    const budgetsOfWorkload = ({ metadata: { namespace }, spec }: Workload): string[] =>
      budgets
        .selecting({ metadata: { namespace, labels: spec.template?.metadata?.labels } }, selectorOf)
        .map(keyOf);

    const loop = reconcile(budgets)
      .named('disruption')
      .workers(flags['concurrent-disruption-syncs'])
      .backoff({ initialMs: 5, maxMs: 60_000 })
      .watches(allPods, (pod) => budgets.selecting(pod, selectorOf).map(keyOf), podChanged);
    for (const store of owners.stores)
      loop.watches(
        store,
        budgetsOfWorkload,
        changed(({ spec }) => spec.replicas),
      );
    const budgeting = loop.with(async (budget, context) => {
      const { client, events, clock } = context;
      const selector = selectorOf(budget);
      const pods = selector ? allPods.matching(budget.metadata.namespace, selector) : [];
      if (pods.length === 0) events.normal(budget, 'NoPods', 'The selector matches no pod');
      let scale = 0;
      if (needsScale(budget)) {
        scale = await owners.totalScale(pods, context).catch(async (cause: unknown) => {
          const message = `No eviction is allowed, because the wanted number of pods is unknown: ${messageOf(cause)}. A whole number in minAvailable does not need it`;
          await client.updateStatus(
            PodDisruptionBudget,
            budget,
            closed(budget, message, clock.now()),
          );
          throw new ReconcileError('CalculateExpectedPodCountFailed', message, { cause });
        });
        const bare = pods.find((pod) => !controllerOf(pod));
        if (bare)
          events.warning(
            budget,
            'UnmanagedPods',
            `Pods such as ${bare.metadata.name} have no controller, and add nothing to the expected number; give minAvailable as a whole number`,
          );
      }
      const { status, notDeleted, recheckAt } = assess(budget, pods, scale, clock.now());
      waitsFor(context, budgetWaits(status, pods));
      // This fails if an eviction has used the budget since it was read, and so never undoes one.
      await client.updateStatus(PodDisruptionBudget, budget, status);
      for (const pod of notDeleted)
        events.warning(
          pod,
          'NotDeleted',
          `Budget ${budget.metadata.name} allowed an eviction that never happened`,
        );
      return requeueAt(clock.now(), recheckAt);
    });
    return [budgeting, resetStaleTargets(allPods)];
  },
});

function selectorOf({ spec }: PodDisruptionBudget): LabelSelector | undefined {
  return spec.selector;
}

/** Takes back the announcement of a disruption that did not come. */
function resetStaleTargets(pods: Store<PodView>): Loop {
  return reconcileKeys()
    .named('stale_pod_disruption')
    .onChange(pods, (_before, pod, queue) => {
      if (pod && staleAt(pod) !== Infinity) queue.add(keyOf(pod));
    })
    .withKey(async (key, { client, clock }) => {
      const pod = pods.get(key);
      if (!pod) return undefined;
      if (staleAt(pod) > clock.now()) return requeueAt(clock.now(), staleAt(pod));
      const condition = {
        type: DISRUPTION_TARGET,
        status: 'False',
        reason: null,
        message: null,
        lastTransitionTime: timestamp(clock.now()),
        observedGeneration: pod.metadata.generation,
      };
      const writer = client.because('DisruptionLapsed');
      await patchPodStatus(writer, pod, { conditions: [condition] }, { ifUnchanged: true });
      return undefined;
    });
}
