import { annotationOf, type Draft, labelOf } from '@outtree/controller-framework';
import { parseInt64 } from '@outtree/controller-framework/component';
import type { DaemonSet, Pod, Toleration } from '@outtree/controller-framework/kinds';
import { podFromTemplate } from '../../../pods/writes.js';
import type { PodView } from '../../../views/pods.js';
import { REVISION_LABEL } from '../revisions.js';

const GENERATION_ANNOTATION = 'deprecated.daemonset.template.generation';
const GENERATION_LABEL = 'pod-template-generation';
const NAME_FIELD = 'metadata.name';

function tolerating(effect: string, ...names: string[]): Toleration[] {
  return names.map((name) => ({ key: `node.kubernetes.io/${name}`, operator: 'Exists', effect }));
}

const ALWAYS_TOLERATED = [
  ...tolerating('NoExecute', 'not-ready', 'unreachable'),
  ...tolerating('NoSchedule', 'disk-pressure', 'memory-pressure', 'pid-pressure', 'unschedulable'),
];
const TOLERATED_ON_HOST_NETWORK = [
  ...ALWAYS_TOLERATED,
  ...tolerating('NoSchedule', 'network-unavailable'),
];

/** The template's tolerations, and those that keep a daemon on a troubled node without a time limit. */
export function tolerationsOf({ spec: { template } }: DaemonSet): Toleration[] {
  const own = template.spec?.tolerations ?? [];
  const added = template.spec?.hostNetwork ? TOLERATED_ON_HOST_NETWORK : ALWAYS_TOLERATED;
  const isAlike = (a: Toleration, b: Toleration): boolean =>
    a.key === b.key && a.effect === b.effect && a.operator === b.operator;
  return [
    ...own.map((toleration) => added.find((each) => isAlike(each, toleration)) ?? toleration),
    ...added.filter((each) => !own.some((toleration) => isAlike(each, toleration))),
  ];
}

/** The scheduler binds the pod, and its affinity leaves it only one node. */
export function draftPod(set: DaemonSet, hash: string, node: string): Draft<Pod> {
  const { metadata, spec } = podFromTemplate(set, set.spec.template);
  const generation = generationOf(set);
  const labels = {
    ...metadata.labels,
    ...(generation && { [GENERATION_LABEL]: generation }),
    [REVISION_LABEL]: hash,
  };
  const nodeAffinity = {
    ...spec?.affinity?.nodeAffinity,
    requiredDuringSchedulingIgnoredDuringExecution: {
      nodeSelectorTerms: [{ matchFields: [{ key: NAME_FIELD, operator: 'In', values: [node] }] }],
    },
  };
  return {
    metadata: { ...metadata, labels },
    spec: spec && {
      ...spec,
      tolerations: tolerationsOf(set),
      affinity: { ...spec.affinity, nodeAffinity },
    },
  };
}

/** The node that the pod is on, or is meant for. */
export function targetNodeOf({ spec }: PodView): string | undefined {
  if (spec.nodeName) return spec.nodeName;
  const required = spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  const names = required?.nodeSelectorTerms
    .flatMap(({ matchFields = [] }) => matchFields)
    .find(({ key, operator }) => key === NAME_FIELD && operator === 'In')?.values;
  return names?.length === 1 ? names[0] : undefined;
}

/** Either label will do, so that a revision made anew for the same template restarts nothing. */
export function isUpdated(set: DaemonSet, hash: string, pod: PodView): boolean {
  const generation = generationOf(set);
  return (
    labelOf(pod, REVISION_LABEL) === hash ||
    (generation !== undefined && labelOf(pod, GENERATION_LABEL) === generation)
  );
}

/** As a pod's label spells it. The annotation may have a sign or leading zeros. */
function generationOf(set: DaemonSet): string | undefined {
  return parseInt64(annotationOf(set, GENERATION_ANNOTATION))?.toString();
}
