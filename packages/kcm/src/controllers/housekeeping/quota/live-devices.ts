import type { Client, Kind } from '@outtree/controller-framework';
import { Pod } from '@outtree/controller-framework/kinds';
import type { ResourceClaim } from '../../../kinds.js';
import { extendedClaimsByPod } from './devices.js';

interface Devices {
  readonly deviceClaims: readonly ResourceClaim[] | undefined;
  readonly namedClaims: ReadonlyMap<string, string | undefined>;
}

/** Reads a namespace's ResourceClaims in the version that is served, if one is. */
export async function readDevices(
  client: Client,
  served: Kind | undefined,
  namespace: string,
): Promise<Devices> {
  const deviceClaims = served && (await client.list(served as Kind<ResourceClaim>, { namespace }));
  // The cache does not keep which claim a pod names, as that matters only if it has several.
  const isAmbiguous = [...extendedClaimsByPod(deviceClaims ?? []).values()].some(
    (claims) => claims.length > 1,
  );
  const pods = isAmbiguous ? await client.list(Pod, { namespace }) : [];
  const namedClaims = new Map(
    pods.map(({ metadata, status }) => [
      metadata.uid,
      status.extendedResourceClaimStatus?.resourceClaimName,
    ]),
  );
  return { deviceClaims, namedClaims };
}
