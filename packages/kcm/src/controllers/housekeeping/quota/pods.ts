import { findCondition, groupBy, Quantity } from '@outtree/controller-framework';
import {
  containerStatusesOf,
  type ContainerView,
  isPodFinished,
  type PodView,
} from '../../../views/pods.js';
import { type Amounts, amountsOf, largest, sum } from './amounts.js';

const COMPUTE = ['cpu', 'memory', 'ephemeral-storage'];
const HUGE_PAGES = 'hugepages-';
const ONE = Quantity.of(1);

const isExtended = (name: string): boolean =>
  name.includes('/') && !name.includes('kubernetes.io/') && !name.startsWith('requests.');

/** Whether a name in a quota counts something of pods. */
export function isPodResource(name: string): boolean {
  const [, side, bare = name] = /^(requests|limits)\.(.*)/.exec(name) ?? [];
  return (
    name === 'pods' ||
    name === 'count/pods' ||
    COMPUTE.includes(bare) ||
    (side !== 'limits' && bare.startsWith(HUGE_PAGES)) ||
    (side === 'requests' && isExtended(bare))
  );
}

export function podUsage(pod: PodView, now: number): Amounts {
  const usage = new Map([['count/pods', ONE]]);
  const { deletionTimestamp, deletionGracePeriodSeconds = 0 } = pod.metadata;
  // A pod on a dead Node is never finished, and must not hold the quota for ever.
  const overdue =
    deletionTimestamp !== undefined &&
    now > Date.parse(deletionTimestamp) + Number(deletionGracePeriodSeconds) * 1000;
  if (isPodFinished(pod) || overdue) return usage;
  usage.set('pods', ONE);
  for (const [name, amount] of effective(pod, 'requests')) {
    usage.set(`requests.${name}`, amount);
    if (COMPUTE.includes(name) || name.startsWith(HUGE_PAGES)) usage.set(name, amount);
  }
  for (const [name, amount] of effective(pod, 'limits')) usage.set(`limits.${name}`, amount);
  return usage;
}

/** The most that the pod needs at any moment of its life. */
function effective(pod: PodView, side: 'requests' | 'limits'): Amounts {
  const { containers, initContainers = [], resources, overhead } = pod.spec;
  const held = holdingsOf(pod, side);
  const sidecars = new Map<string, Quantity>();
  // Of a resource that an init container does not name, the pod needs no more than when it runs.
  const whileStarting = initContainers.map((container) => {
    const isSidecar = container.restartPolicy === 'Always';
    const own = isSidecar ? held(container) : amountsOf(container.resources?.[side]);
    const total = new Map(
      [...own].map(([name, amount]) => [name, sidecars.get(name)?.plus(amount) ?? amount]),
    );
    if (isSidecar) for (const [name, amount] of total) sidecars.set(name, amount);
    return total;
  });
  const running = sum([...containers.map(held), sidecars]);
  const needed = new Map([
    ...largest([running, ...whileStarting]),
    ...amountsOf(resources?.[side]),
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

/** During a resize, a container is charged the larger of what it has and what it asks for. */
function holdingsOf(
  pod: PodView,
  side: 'requests' | 'limits',
): (container: ContainerView) => Amounts {
  const statuses = groupBy(containerStatusesOf(pod), ({ name }) => name);
  const isInfeasible =
    findCondition(pod.status.conditions, 'PodResizePending')?.reason === 'Infeasible';
  return ({ name, resources }) => {
    const asked = amountsOf(resources?.[side]);
    const reported = statuses.get(name)?.[0];
    if (!reported?.resources) return asked;
    const has = [
      amountsOf(reported.resources[side]),
      amountsOf(side === 'requests' ? reported.allocatedResources : undefined),
    ];
    return largest(isInfeasible ? has : [asked, ...has]);
  };
}
