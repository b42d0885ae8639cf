import { type Kind, Quantity } from '@outtree/controller-framework';
import type { HorizontalPodAutoscaler } from '@outtree/controller-framework/kinds';
import type { Reference } from '../../../scale/reference.js';
import { type MetricsApi, millisOf } from './metrics-api.js';
import {
  replicasForPods,
  replicasForShare,
  replicasForTotal,
  requestIn,
  type Situation,
  type WarmUp,
} from './replicas.js';

type MetricSpec = NonNullable<HorizontalPodAutoscaler['spec']['metrics']>[number];
type MetricStatus = NonNullable<HorizontalPodAutoscaler['status']['currentMetrics']>[number];
type Target = NonNullable<MetricSpec['pods']>['target'];
type Current = NonNullable<MetricStatus['pods']>['current'];

export interface Sources {
  readonly api: MetricsApi;
  readonly situation: Situation;
  readonly selector: string;
  readonly warmUp: WarmUp;
  /** Whether a request of the whole pod takes the place of its containers'. */
  readonly countsPodRequests: boolean;
  readonly memoryFormat: Quantity['format'];
  /** Whether the status of an Object metric with an average leaves its object out. */
  readonly omitsAveragedObject?: boolean;
  readonly kindOf: (reference: Reference) => Promise<Kind>;
}

interface Proposal {
  readonly replicas: number;
  readonly status: MetricStatus;
}

/** Reads one metric, and says how many replicas it asks for. */
export async function propose(spec: MetricSpec, sources: Sources): Promise<Proposal> {
  const { api, situation, selector, kindOf } = sources;
  const { type, resource, containerResource, pods, object, external } = spec;
  if (type === 'Resource' && resource) {
    const { replicas, current } = await forResource(resource, sources);
    return { replicas, status: { type, resource: { name: resource.name, current } } };
  }
  if (type === 'ContainerResource' && containerResource) {
    const { name, container } = containerResource;
    const { replicas, current } = await forResource(containerResource, sources);
    return { replicas, status: { type, containerResource: { name, container, current } } };
  }
  if (type === 'Pods' && pods) {
    const { metric, target } = pods;
    const { replicas, average } = replicasForPods(situation, await api.pods(metric, selector), {
      target: amount(target.averageValue),
    });
    return {
      replicas,
      status: { type, pods: { metric, current: { averageValue: quantity(average) } } },
    };
  }
  if (type === 'Object' && object) {
    const { metric, target, describedObject } = object;
    const value = await api.object(metric, await kindOf(describedObject), describedObject.name);
    const isShared = target.type === 'AverageValue';
    const { replicas, current } = forSingleValue(value, target, isShared, situation);
    const shown =
      isShared && sources.omitsAveragedObject ? { kind: '', name: '' } : describedObject;
    return { replicas, status: { type, object: { metric, describedObject: shown, current } } };
  }
  if (type === 'External' && external) {
    const { metric, target } = external;
    const value = await api.external(metric);
    const isShared = target.averageValue !== undefined;
    const { replicas, current } = forSingleValue(value, target, isShared, situation);
    return { replicas, status: { type, external: { metric, current } } };
  }
  throw new Error(`${JSON.stringify(type)} is not a known type of metric`);
}

/** A metric, as an event names it. */
export function nameOf(spec: MetricSpec): string {
  const { type, resource, containerResource, pods, object, external } = spec;
  if (containerResource)
    return `the ${containerResource.name} of container ${containerResource.container}`;
  const name = resource?.name ?? (pods ?? object ?? external)?.metric.name;
  const subject = object && ` of ${object.describedObject.kind} ${object.describedObject.name}`;
  return `the ${type} metric ${name ?? ''}${subject ?? ''}`;
}

async function forResource(
  { name, container, target }: { name: string; container?: string; target: Target },
  { api, situation, selector, warmUp, countsPodRequests, memoryFormat }: Sources,
): Promise<{ replicas: number; current: Current }> {
  const { averageUtilization, averageValue } = target;
  const byRequest = averageValue === undefined && averageUtilization !== undefined;
  const { replicas, average, utilization } = replicasForPods(
    situation,
    await api.resource(name, selector, container),
    {
      target: byRequest ? averageUtilization : amount(averageValue),
      requestOf: byRequest
        ? (pod) => requestIn(pod, name, container, countsPodRequests)
        : undefined,
      warmUp: name === 'cpu' ? warmUp : undefined,
    },
  );
  return {
    replicas,
    current: {
      averageValue: quantity(average, name === 'memory' ? memoryFormat : undefined),
      averageUtilization: utilization,
    },
  };
}

function forSingleValue(
  value: number,
  target: Target,
  isShared: boolean,
  situation: Situation,
): { replicas: number; current: Current } {
  if (!isShared)
    return {
      replicas: replicasForTotal(situation, value, amount(target.value)),
      current: { value: quantity(value) },
    };
  return {
    replicas: replicasForShare(situation, value, amount(target.averageValue)),
    current: { averageValue: quantity(Math.ceil(value / (situation.existing || 1))) },
  };
}

function amount(target: string | undefined): number {
  if (target === undefined) throw new Error('its target lacks the value that its type needs');
  return millisOf(target);
}

function quantity(millis: number, format?: Quantity['format']): string {
  return Quantity.ofMillis(millis, format).toString();
}
