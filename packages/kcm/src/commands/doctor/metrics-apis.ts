import { keyOf } from '@outtree/controller-framework';
import type { ExaminedCluster, Finding } from '@outtree/controller-framework/component';
import { HorizontalPodAutoscaler } from '@outtree/controller-framework/kinds';

const SOURCES = [
  { group: 'metrics.k8s.io', types: ['Resource', 'ContainerResource'], from: 'metrics-server' },
  { group: 'custom.metrics.k8s.io', types: ['Pods', 'Object'], from: 'a metrics adapter' },
  { group: 'external.metrics.k8s.io', types: ['External'], from: 'a metrics adapter' },
];

/** A cluster needs a metrics API only if some autoscaler reads it. */
export async function checkMetricsApis({ reader }: ExaminedCluster): Promise<Finding[]> {
  const autoscalers = await reader.list(HorizontalPodAutoscaler);
  // An adapter that has no metric yet serves a group without kinds.
  const { groups } = (await reader.getPath('/apis')) as { groups: { name: string }[] };
  return SOURCES.flatMap(({ group, types, from }): Finding[] => {
    const [first, ...others] = autoscalers.filter(({ spec }) =>
      spec.metrics?.some(({ type }) => types.includes(type)),
    );
    if (!first || groups.some(({ name }) => name === group)) return [];
    const more = others.length > 0 ? ` and ${others.length} more` : '';
    return [
      {
        check: 'APIs',
        status: 'warning',
        message: `${group} is not served, which HorizontalPodAutoscaler ${keyOf(first)}${more} cannot scale without`,
        remedy: `install ${from}`,
      },
    ];
  });
}
