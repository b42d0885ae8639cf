import type { Route as Ec2Route } from '@aws-sdk/client-ec2';
import type { Route } from '@outtree/cloud-provider-api';

/** Of a terminated instance, a route keeps only the network interface. */
export function toMachineRoute(route: Ec2Route): (Route & { target: string })[] {
  const blackhole = route.State === 'blackhole';
  const target = route.InstanceId ?? (blackhole ? route.NetworkInterfaceId : undefined);
  if (!target || !route.DestinationCidrBlock) return [];
  return [{ destinationCidr: route.DestinationCidrBlock, target, blackhole }];
}

/** False if the route has been given another target, or has recovered, since it was listed. */
export function isStillUnwanted(listed: Route, existing: Ec2Route): boolean {
  const [current] = toMachineRoute(existing);
  if (!current) return false;
  const sameTarget = current.target === (listed.target ?? current.target);
  return current.blackhole || (sameTarget && !listed.blackhole);
}
