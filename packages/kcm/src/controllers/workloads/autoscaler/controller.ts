import {
  changed,
  type Controller,
  defineController,
  flag,
  getOrCreate,
  isConflict,
  isOutcomeUnknown,
  keyOf,
  type Kind,
  messageOf,
  reconcile,
  requeueAfter,
  type Store,
  timestamp,
  waitsFor,
  type Whole,
} from '@outtree/controller-framework';
import { HorizontalPodAutoscaler } from '@outtree/controller-framework/kinds';
import { KindFinder, type Scale } from '../../../scale/kind-finder.js';
import { podsIn } from '../../../views/pods.js';
import { advise, type Advisers, type Pass } from './advice.js';
import { firstHistory, type History, remember, settleHistory } from './damping.js';
import { dampedReplicas, forcedReplicas, isUntouched } from './decide.js';
import { reportSizes, workMeter } from './metrics.js';
import { withScalingOfOthers } from './other-manager.js';
import { PodClaims } from './pod-claims.js';
import { Report } from './report.js';
import { autoscalerWaits } from './waits.js';
import { recordZero, surveyZero, type ZeroRule, zeroRuleOf } from './zero.js';

const MAX_SCALE_ATTEMPTS = 5;

export const horizontalPodAutoscaler: Controller = defineController({
  name: 'horizontal-pod-autoscaler-controller',
  aliases: ['horizontalpodautoscaling'],
  summary: 'Scales workloads by their metrics.',
  serviceAccount: 'horizontal-pod-autoscaler',
  eventSource: 'horizontal-pod-autoscaler',
  // Every autoscaler makes two or three requests in each period.
  rateFactor: { qps: 10, burst: 10 },
  flags: {
    'concurrent-horizontal-pod-autoscaler-syncs': flag.ignored(
      flag.integer(5, 'Every autoscaler runs by itself, so a slow metric delays no other.', {
        min: 1,
      }),
    ),
    'horizontal-pod-autoscaler-sync-period': flag.duration(
      '15s',
      'How often each autoscaler reads its metrics.',
      { min: 1 },
    ),
    'horizontal-pod-autoscaler-tolerance': flag.number(
      0.1,
      'The fraction by which a metric may miss its target without a change.',
      { min: 0 },
    ),
    'horizontal-pod-autoscaler-downscale-stabilization': flag.duration(
      '5m0s',
      'How long a recommendation prevents scaling below it.',
    ),
    'horizontal-pod-autoscaler-cpu-initialization-period': flag.duration(
      '5m0s',
      "How long after its start a pod's CPU counts only once it is ready.",
    ),
    'horizontal-pod-autoscaler-initial-readiness-delay': flag.duration(
      '30s',
      'A pod that went unready this soon after its start counts as never ready.',
    ),
  },
  setup({ cache, clock, flags, gates, metrics }) {
    const periodMs = flags['horizontal-pod-autoscaler-sync-period'];
    const meterPass = workMeter(metrics, {
      total: 'reconciliations',
      duration: 'reconciliation',
      what: 'passes',
    });
    const meterMetric = workMeter(
      metrics,
      { total: 'metric_computation', duration: 'metric_computation', what: 'readings of a metric' },
      ['metric_type'],
    );
    const shell: Shell = {
      autoscalers: cache.of(HorizontalPodAutoscaler),
      pods: podsIn(cache),
      kinds: new KindFinder(),
      claims: new PodClaims(),
      histories: new Map(),
      tolerance: flags['horizontal-pod-autoscaler-tolerance'],
      honoursOwnTolerance: gates.enabled('HPAConfigurableTolerance'),
      countsPodRequests: gates.enabled('HPAPodLevelRequests') && gates.enabled('PodLevelResources'),
      memoryFormat: gates.enabled('HPAMemoryInBinaryUnits') ? 'BinarySI' : 'DecimalSI',
      omitsAveragedObject: !gates.enabled('HPAStatusNamesAveragedObject'),
      zeroRule: zeroRuleOf(gates),
      observesGeneration: gates.enabled('HPAGeneration'),
      defaultDownWindowMs: flags['horizontal-pod-autoscaler-downscale-stabilization'],
      warmUp: {
        periodMs: flags['horizontal-pod-autoscaler-cpu-initialization-period'],
        readinessDelayMs: flags['horizontal-pod-autoscaler-initial-readiness-delay'],
      },
      measured: (type, change, seconds) =>
        meterMetric(change ?? 0, change === undefined, seconds, { metric_type: type }),
    };

    reportSizes(metrics, shell.autoscalers);
    const inherited = new Map<string, Map<string, string>>();

    return reconcile(shell.autoscalers)
      .named('horizontalpodautoscaler')
      .workers(Infinity)
      .backoff({ initialMs: periodMs, maxMs: periodMs })
      .when(changed(({ spec }) => spec))
      .onChange(shell.autoscalers, (before, after) => {
        const history = after && shell.histories.get(keyOf(after));
        if (!before || !history) return;
        const moment = { now: clock.now(), defaultDownWindowMs: shell.defaultDownWindowMs };
        shell.histories.set(
          keyOf(after),
          withScalingOfOthers(history, [before.status, after.status], moment),
        );
      })
      .withKey(async (key, context) => {
        const { client } = context;
        const autoscaler = shell.autoscalers.get(key);
        if (!autoscaler) {
          shell.claims.release(key);
          shell.histories.delete(key);
          inherited.delete(key);
          return undefined;
        }
        const startedAt = clock.monotonic();
        const ownMessages = getOrCreate(inherited, key, () => new Map<string, string>());
        const report = new Report(autoscaler, context, ownMessages);
        let saved = autoscaler;
        const save = async (): Promise<void> => {
          saved = await client
            .updateStatus(HorizontalPodAutoscaler, saved, report.status)
            .catch((error: unknown) => {
              if (!isConflict(error)) report.warn('FailedUpdateStatus', messageOf(error));
              throw error;
            });
        };
        const change = await autoscale({ autoscaler, report, context }, save, shell);
        meterPass(change, report.failed, (clock.monotonic() - startedAt) / 1000);
        waitsFor(context, autoscalerWaits(autoscaler, report.status, ownMessages));
        await save();
        return requeueAfter(periodMs);
      });
  },
});

interface Shell extends Advisers {
  readonly autoscalers: Store<Whole<HorizontalPodAutoscaler>>;
  readonly histories: Map<string, History>;
  readonly defaultDownWindowMs: number;
  readonly zeroRule: ZeroRule;
  readonly observesGeneration: boolean;
}

/** Resolves to the change in replicas that it made. */
async function autoscale(
  { autoscaler, report, context }: Omit<Pass, 'scale'>,
  save: () => Promise<void>,
  shell: Shell,
): Promise<number> {
  const { metadata, spec } = autoscaler;
  report.set({
    observedGeneration: shell.observesGeneration ? (metadata.generation ?? 0) : undefined,
  });
  const key = keyOf(autoscaler);
  const target = await shell.kinds
    .scaleOf(context, metadata.namespace, spec.scaleTargetRef)
    .catch((error: unknown) => {
      report.fail(
        'AbleToScale',
        'FailedGetScale',
        `Cannot read the target's scale: ${messageOf(error)}`,
      );
    });
  if (!target) return 0;
  report.condition('AbleToScale', true, 'SucceededGetScale', "The target's scale can be read");
  const current = target.scale.spec?.replicas ?? 0;
  const moment = {
    current,
    now: context.clock.now(),
    defaultDownWindowMs: shell.defaultDownWindowMs,
  };
  let history = settleHistory(shell.histories.get(key) ?? firstHistory(autoscaler, moment), moment);
  shell.histories.set(key, history);
  const note = (entries: Partial<History>): void => {
    history = { ...(shell.histories.get(key) ?? history), ...entries };
    shell.histories.set(key, history);
  };
  report.set({ currentReplicas: current || undefined });
  const { isPaused } = surveyZero(autoscaler, current, shell.zeroRule, report);

  const pass = { autoscaler, scale: target.scale, report, context };
  let desired = forcedReplicas(spec, { current, isPaused }, report);
  if (desired === undefined) {
    const proposed = await advise(pass, shell);
    if (proposed === undefined) {
      report.warn(
        'FailedComputeMetricsReplicas',
        'The replicas stay as they are; the condition ScalingActive says why',
      );
      return 0;
    }
    desired = dampedReplicas(spec, proposed, { history, moment }, report);
    note({ recommendations: remember(history.recommendations, proposed, moment) });
  }
  // A metric can take long, and the autoscaler may have been edited or deleted meanwhile.
  if (shell.autoscalers.get(key) !== autoscaler) return 0;
  const count = desired - current;
  if (count !== 0) {
    if (desired === 0 && shell.zeroRule === 'condition') {
      // Saved first, because a target that is at zero without the record would never be woken.
      recordZero(report, shell.zeroRule, true);
      await save();
    }
    try {
      await writeScale(pass, target.kind, desired);
    } catch (error) {
      if (isOutcomeUnknown(error)) note({ unconfirmed: { at: moment.now, count, from: current } });
      const message = `Cannot scale to ${desired}: ${messageOf(error)}`;
      report.fail('AbleToScale', 'FailedUpdateScale', message, 'FailedRescale');
      return 0;
    }
    report.condition('AbleToScale', true, 'SucceededRescale', 'The target was scaled');
    recordZero(report, shell.zeroRule, desired === 0);
    const scaledAt = timestamp(context.clock.now());
    report.set({ lastScaleTime: scaledAt });
    context.events.normal(
      autoscaler,
      'SuccessfulRescale',
      `Scaled from ${current} to ${desired}, following ${report.basis}`,
    );
    note({ scaledAt, changes: remember(history.changes, count, moment) });
  }
  report.set({ desiredReplicas: desired });
  return count;
}

async function writeScale(
  { autoscaler, scale: read, context: { client } }: Pass,
  kind: Kind,
  replicas: number,
): Promise<void> {
  for (let scale = read, attempt = 1; ; attempt++) {
    try {
      await client
        .because('Autoscaled', autoscaler)
        .writeSubresource('PUT', kind, scale.metadata, 'scale', {
          ...scale,
          spec: { replicas },
        });
      return;
    } catch (error) {
      if (!isConflict(error) || attempt === MAX_SCALE_ATTEMPTS) throw error;
      scale = (await client.getSubresource(kind, scale.metadata, 'scale')) as Scale;
      if (!isUntouched(read, scale)) throw error;
    }
  }
}
