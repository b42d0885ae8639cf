import type { Client } from '../client/client.js';
import { accessOf } from '../client/own-access.js';
import { Lease } from '../kinds/cluster.js';
import { keyOf, type ObjectName } from '../values/object.js';

/**
 * Rejects if the server says that we may not write the Lease, which a standby would otherwise
 * learn only once the leader has gone. A question that gets no answer proves nothing.
 */
export async function assertMayTake(client: Client, lease: Required<ObjectName>): Promise<void> {
  if ((await accessOf(client, 'update', Lease, lease)) === 'refused')
    throw new Error(`this identity may read the Lease ${keyOf(lease)}, but not update it`);
}
