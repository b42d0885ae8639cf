import { type FeatureGates, getOrCreate, isDeleting, labelOf } from '@outtree/controller-framework';
import type { Service } from '@outtree/controller-framework/kinds';
import type { NodeView } from '../../../views/nodes.js';
import { isPodReady, type PodView } from '../../../views/pods.js';
import { addressOf, hostnameOf, referenceTo } from '../members.js';
import { type Port, portsKey, portsOf } from '../ports.js';
import type { Endpoint, Group } from './packing.js';
import { wantsZoneBalance, ZONE } from './zone-balance.js';

interface Surroundings {
  readonly nodeNamed: (name: string) => NodeView | undefined;
  readonly distributions: readonly string[];
  /** The zone that a hint names for a Node without one. */
  readonly unknownZone?: string;
}

/** The values of `trafficDistribution` that have an effect. */
export function knownDistributions(gates: Pick<FeatureGates, 'enabled'>): string[] {
  if (!gates.enabled('ServiceTrafficDistribution')) return [];
  return gates.enabled('PreferSameTrafficDistribution')
    ? ['PreferClose', 'PreferSameZone', 'PreferSameNode']
    : ['PreferClose'];
}

/** The `trafficDistribution` that is in force. */
export function distributionOf(service: Service, known: readonly string[]): string | undefined {
  const { trafficDistribution = '' } = service.spec;
  return known.includes(trafficDistribution) && !wantsZoneBalance(service)
    ? trafficDistribution
    : undefined;
}

/** A pod whose Node is gone cannot be serving, whatever its status says. */
export function isStranded(pod: PodView, service: Service, { nodeNamed }: Surroundings): boolean {
  return !service.spec.publishNotReadyAddresses && !nodeNamed(pod.spec.nodeName ?? '');
}

/** The endpoints of one address family, by the ports that they serve. */
export function groupsOf(
  service: Service,
  addressType: string,
  pods: readonly PodView[],
  surroundings: Surroundings,
): Group[] {
  const distribution = distributionOf(service, surroundings.distributions);
  const groups = new Map<
    string,
    { addressType: string; ports: readonly Port[]; endpoints: Endpoint[] }
  >();
  for (const pod of pods) {
    const ip = addressOf(pod, addressType);
    if (!ip || isStranded(pod, service, surroundings)) continue;
    const { nodeName } = pod.spec;
    const zone = labelOf(surroundings.nodeNamed(nodeName ?? '') ?? {}, ZONE);
    const [serving, terminating] = [isPodReady(pod), isDeleting(pod)];
    const ready = Boolean(service.spec.publishNotReadyAddresses) || (serving && !terminating);
    const ports = portsOf(pod, service);
    getOrCreate(groups, portsKey(ports), () => ({
      addressType,
      ports,
      endpoints: [],
    })).endpoints.push({
      addresses: [ip],
      conditions: { ready, serving, terminating },
      hostname: hostnameOf(pod, service),
      targetRef: referenceTo(pod),
      nodeName,
      zone,
      hints: distribution
        ? nearbyHints(
            zone || surroundings.unknownZone,
            distribution === 'PreferSameNode' ? nodeName : undefined,
          )
        : undefined,
    });
  }
  // An empty slice tells proxies that there are no endpoints, rather than none yet.
  return groups.size > 0 ? [...groups.values()] : [{ addressType, ports: [], endpoints: [] }];
}

function nearbyHints(zone: string | undefined, node: string | undefined): Endpoint['hints'] {
  if (zone === undefined && !node) return undefined;
  return {
    forZones: zone === undefined ? undefined : [{ name: zone }],
    forNodes: node ? [{ name: node }] : undefined,
  };
}
