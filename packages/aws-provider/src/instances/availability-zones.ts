import { DescribeAvailabilityZonesCommand } from '@aws-sdk/client-ec2';
import { sharedRead } from '../clients/batcher.js';
import { DENIED } from '../clients/optional-actions.js';
import type { Cloud } from '../cloud.js';

export interface Zone {
  readonly id?: string;
  /** False for Local and Wavelength Zones. */
  readonly isRegular: boolean;
}

export type FindZone = (name: string, signal: AbortSignal) => Promise<Zone>;

/** Zones never change, so they are read again only for an unknown name. */
export function availabilityZones({ clients, clock, optional, region }: Cloud): FindZone {
  const known = new Map<string, Zone>();
  const refresh = sharedRead(clock, async (signal) => {
    const reply = await optional.attempt('ec2:DescribeAvailabilityZones', 'zone ID labels', () =>
      clients.ec2.send(new DescribeAvailabilityZonesCommand({}), signal),
    );
    if (reply === DENIED) return;
    for (const { ZoneName = '', ZoneId, ZoneType } of reply.AvailabilityZones ?? []) {
      known.set(ZoneName, { id: ZoneId, isRegular: !ZoneType || ZoneType === 'availability-zone' });
    }
  });

  return async (name, signal) => {
    if (!known.has(name)) await refresh(signal);
    return known.get(name) ?? { isRegular: name.slice(0, -1) === region };
  };
}
