import {
  type Context,
  keyOf,
  type LabelSelector,
  mapConcurrently,
  messageOf,
  parseSelector,
  type Store,
} from '@outtree/controller-framework';
import type { HorizontalPodAutoscaler } from '@outtree/controller-framework/kinds';
import type { KindFinder, Scale } from '../../../scale/kind-finder.js';
import type { PodView } from '../../../views/pods.js';
import { MetricsApi, millisOf } from './metrics-api.js';
import type { PodClaims } from './pod-claims.js';
import { replicasForAll, type WarmUp } from './replicas.js';
import type { Report } from './report.js';
import { nameOf, propose, type Sources } from './sources.js';

/** All autoscalers share one rate of requests, which thousands of metrics at once would use up. */
const METRICS_AT_ONCE = 8;

export interface Advisers extends Pick<
  Sources,
  'countsPodRequests' | 'memoryFormat' | 'omitsAveragedObject'
> {
  readonly pods: Store<PodView>;
  readonly kinds: KindFinder;
  readonly claims: PodClaims;
  readonly tolerance: number;
  /** The gate HPAConfigurableTolerance. */
  readonly honoursOwnTolerance: boolean;
  readonly warmUp: Omit<WarmUp, 'now'>;
  readonly measured: (type: string, change: number | undefined, seconds: number) => void;
}

export interface Pass {
  readonly autoscaler: HorizontalPodAutoscaler;
  readonly scale: Scale;
  readonly report: Report;
  readonly context: Context;
}

/** The most replicas that any metric asks for, or nothing if they cannot be trusted. */
export async function advise(pass: Pass, advisers: Advisers): Promise<number | undefined> {
  const { autoscaler, report } = pass;
  const { clock } = pass.context;
  const sources = sourcesFor(pass, advisers);
  if (!sources) {
    report.set({ currentMetrics: undefined });
    return undefined;
  }
  const current = sources.situation.replicas;
  const results = await mapConcurrently(
    autoscaler.spec.metrics ?? [],
    METRICS_AT_ONCE,
    async (spec) => {
      const startedAt = clock.monotonic();
      const reason = `FailedGet${spec.type}Metric`;
      let message = '';
      const proposal = await propose(spec, sources).catch((error: unknown) => {
        message = `Cannot use a metric of type ${spec.type}: ${messageOf(error)}`;
        report.warn(reason, message);
      });
      advisers.measured(
        spec.type,
        proposal ? proposal.replicas - current : undefined,
        (clock.monotonic() - startedAt) / 1000,
      );
      return proposal ? { proposal, spec } : { reason, message };
    },
  );
  report.set({ currentMetrics: results.map(({ proposal }) => proposal?.status ?? { type: '' }) });
  const replicas = replicasForAll(
    results.map(({ proposal }) => proposal?.replicas),
    current,
  );
  const failure = results.find(({ proposal }) => !proposal);
  if (replicas === undefined) {
    report.condition(
      'ScalingActive',
      false,
      failure?.reason ?? 'InvalidMetricSourceType',
      failure?.message ?? 'There is no metric',
    );
    return undefined;
  }
  const decisive = results.find(({ proposal }) => proposal?.replicas === replicas)?.spec;
  if (decisive) report.basis = nameOf(decisive);
  report.condition(
    'ScalingActive',
    true,
    'ValidMetricFound',
    'The metrics give a number of replicas',
  );
  return replicas;
}

function sourcesFor(
  { autoscaler, scale, report, context }: Pass,
  advisers: Advisers,
): Sources | undefined {
  const { namespace } = autoscaler.metadata;
  const { selector = '', replicas: existing = 0 } = scale.status ?? {};
  const parsed = readSelector(selector, report);
  if (!parsed) return undefined;
  const pods = advisers.pods.matching(namespace, parsed);
  const rival = advisers.claims.claim(keyOf(autoscaler), pods);
  if (rival) {
    report.fail(
      'ScalingActive',
      'AmbiguousSelector',
      `Autoscaler ${rival} selects the same pods; remove one, or change a target's selector`,
    );
    return undefined;
  }
  const toleranceFor = (direction: 'scaleUp' | 'scaleDown'): number => {
    const own = advisers.honoursOwnTolerance && autoscaler.spec.behavior?.[direction]?.tolerance;
    return own ? millisOf(own) / 1000 : advisers.tolerance;
  };
  const tolerance = { up: toleranceFor('scaleUp'), down: toleranceFor('scaleDown') };
  return {
    api: new MetricsApi(context.client, namespace),
    situation: { replicas: scale.spec?.replicas ?? 0, existing, pods, tolerance },
    selector,
    countsPodRequests: advisers.countsPodRequests,
    memoryFormat: advisers.memoryFormat,
    omitsAveragedObject: advisers.omitsAveragedObject,
    warmUp: { ...advisers.warmUp, now: context.clock.now() },
    kindOf: (reference) => advisers.kinds.find(context, reference),
  };
}

function readSelector(text: string, report: Report): LabelSelector | undefined {
  const refuse = (message: string, eventReason?: string): void =>
    report.fail('ScalingActive', 'InvalidSelector', message, eventReason);
  try {
    if (text) return parseSelector(text);
    refuse(
      "The target's scale has no selector; a custom resource needs a labelSelectorPath",
      'SelectorRequired',
    );
  } catch (error) {
    refuse(`Cannot read the target's selector: ${messageOf(error)}`);
  }
  return undefined;
}
