import { formatSelector, isDeleting, type Wait } from '@outtree/controller-framework';
import type { Service } from '@outtree/controller-framework/kinds';
import { isPodActive, isPodReady, type PodView } from '../../views/pods.js';
import { listed, timeOf } from '../../waits.js';
import { unreadyWaits } from '../workloads/waits.js';
import { portsOf } from './ports.js';

/** Why a port has no ready endpoint. `members` have an address, and `selected` need not. */
export function serviceWaits(
  service: Service,
  members: readonly PodView[],
  selected: () => readonly PodView[],
): Wait[] {
  const { selector, ports = [], publishNotReadyAddresses } = service.spec;
  const serves = (pod: PodView): boolean =>
    Boolean(publishNotReadyAddresses) || (isPodReady(pod) && !isDeleting(pod));
  if (members.some((pod) => serves(pod) && portsOf(pod, service).length === ports.length))
    return [];

  // No object records when a Service lost its last pod.
  const since = timeOf(service.metadata.creationTimestamp);
  const serving = members.filter(serves);
  if (serving.length > 0) {
    const lists = new Set(serving.map((pod) => portsOf(pod, service)));
    const served = new Set([...lists].flat().map(({ name }) => name));
    const missing = ports.filter(({ name }) => !served.has(name));
    if (missing.length === 0) return [];
    return [
      {
        reason: 'NamedPortMissing',
        message: `No ready pod has a port named ${listed(missing.map(({ targetPort, protocol = 'TCP' }) => `${String(targetPort)} (${protocol})`))}`,
        since,
        remedy: "Correct the Service's targetPort, or give the container's port that name",
        risk: 'A change of the template replaces all pods of the workload',
      },
    ];
  }
  const active = selected().filter(isPodActive);
  if (active.length > 0)
    return unreadyWaits(active).map((wait) => ({
      ...wait,
      message: `It has no ready endpoint, because ${wait.message}`,
    }));
  return [
    {
      reason: 'NoPodsSelected',
      message: `It has no endpoints, because its selector ${formatSelector({ matchLabels: selector })} matches no running pod`,
      since,
      remedy: "Correct the selector or the pods' labels, or start the workload",
      risk: 'Every pod that the selector then matches gets traffic',
    },
  ];
}
