import { findCondition, groupBy, Quantity, type StringMap } from '@outtree/controller-framework';
import {
  containerStatusesOf,
  type ContainerStatusView,
  type ContainerView,
  isPodFinished,
  lastingContainersOf,
  type PodView,
} from '../../../views/pods.js';
import { type Amounts, amountsOf, largest, sum } from './amounts.js';
import type { Rules } from './rules.js';

const COMPUTE = ['cpu', 'memory', 'ephemeral-storage'];
const HUGE_PAGES = 'hugepages-';
/** Followed by a DeviceClass's name, it is an extended resource for that class's devices. */
export const DEVICE_CLASS = 'deviceclass.resource.kubernetes.io/';
const ONE = Quantity.of(1);

type Side = 'requests' | 'limits';
type Holding = (container: ContainerView) => Amounts;

/** Whether a name in a quota is the requests for an extended resource. */
export function isExtendedResource(name: string, { deviceClasses }: Rules): boolean {
  if (name.startsWith(`requests.${DEVICE_CLASS}`)) return deviceClasses;
  return /^requests\.(?!requests\.).*\//.test(name) && !name.includes('kubernetes.io/');
}

/** Whether a name in a quota counts something of pods. */
export function isPodResource(name: string, rules: Rules): boolean {
  const [, side, bare = name] = /^(requests|limits)\.(.*)/.exec(name) ?? [];
  return (
    name === 'pods' ||
    name === 'count/pods' ||
    COMPUTE.includes(bare) ||
    (side !== 'limits' && bare.startsWith(HUGE_PAGES)) ||
    isExtendedResource(name, rules)
  );
}

export function podUsage(pod: PodView, now: number, rules: Rules): Amounts {
  const usage = new Map([['count/pods', ONE]]);
  const { deletionTimestamp, deletionGracePeriodSeconds = 0 } = pod.metadata;
  // A pod on a dead Node is never finished, and must not hold the quota for ever.
  const overdue =
    deletionTimestamp !== undefined &&
    now > Date.parse(deletionTimestamp) + Number(deletionGracePeriodSeconds) * 1000;
  if (isPodFinished(pod) || overdue) return usage;
  usage.set('pods', ONE);
  for (const [name, amount] of effective(pod, 'requests', rules)) {
    usage.set(`requests.${name}`, amount);
    if (COMPUTE.includes(name) || name.startsWith(HUGE_PAGES)) usage.set(name, amount);
  }
  for (const [name, amount] of effective(pod, 'limits', rules)) usage.set(`limits.${name}`, amount);
  return usage;
}

function effective(pod: PodView, side: Side, rules: Rules): Amounts {
  const { resources, overhead } = pod.spec;
  const needed = new Map([
    ...largest(holdingsOf(pod, side, rules).map((held) => peakOf(pod, held))),
    ...amountsOf(rules.podLevel ? resources?.[side] : undefined),
  ]);
  // Overhead does not put a limit on what has none.
  return sum([
    needed,
    new Map(
      [...amountsOf(overhead)].filter(
        ([name]) => side === 'requests' || (needed.get(name)?.nanos ?? 0n) > 0n,
      ),
    ),
  ]);
}

/** The most that the pod's containers need at any moment of its life. */
function peakOf({ spec: { containers, initContainers = [] } }: PodView, held: Holding): Amounts {
  const sidecars = new Map<string, Quantity>();
  // Of a resource that an init container does not name, the pod needs no more than when it runs.
  const whileStarting = initContainers.map((container) => {
    const total = new Map(
      [...held(container)].map(([name, amount]) => [
        name,
        sidecars.get(name)?.plus(amount) ?? amount,
      ]),
    );
    if (container.restartPolicy === 'Always')
      for (const [name, amount] of total) sidecars.set(name, amount);
    return total;
  });
  return largest([sum([...containers.map(held), sidecars]), ...whileStarting]);
}

/** During a resize, the larger of what is asked for and what is had is charged. */
function holdingsOf(pod: PodView, side: Side, rules: Rules): Holding[] {
  const asked: Holding = ({ resources }) => amountsOf(resources?.[side]);
  if (!rules.resizes) return [asked];
  const statuses = groupBy(containerStatusesOf(pod), ({ name }) => name);
  const statusOf = ({ name }: ContainerView): ContainerStatusView | undefined =>
    statuses.get(name)?.[0];
  const allocatedTo = (container: ContainerView): StringMap | undefined =>
    side === 'requests' ? statusOf(container)?.allocatedResources : undefined;
  const isInfeasible =
    findCondition(pod.status.conditions, 'PodResizePending')?.reason === 'Infeasible';
  const wanted: Holding = isInfeasible ? () => new Map() : asked;

  if (rules.resizesByPod) {
    const allocated: Holding = (container) => {
      const amounts = allocatedTo(container);
      return amounts ? amountsOf(amounts) : wanted(container);
    };
    const applied: Holding = (container) => {
      const amounts = statusOf(container)?.resources?.[side];
      return amounts ? amountsOf(amounts) : allocated(container);
    };
    return [wanted, applied, allocated];
  }
  const resizable = new Set(lastingContainersOf(pod));
  return [
    (container) => {
      const applied = statusOf(container)?.resources;
      if (!applied || !(rules.resizesInitContainers || resizable.has(container)))
        return asked(container);
      return largest([
        wanted(container),
        amountsOf(applied[side]),
        amountsOf(allocatedTo(container)),
      ]);
    },
  ];
}
