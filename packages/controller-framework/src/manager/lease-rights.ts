import type * as api from '@kubernetes/client-node';
import type { Client } from '../client/client.js';
import { builtIn } from '../kinds/built-in.js';
import type { ClusterScoped } from '../kinds/wire.js';
import { keyOf, type ObjectName } from '../values/object.js';

const SelfReview = builtIn.clusterScoped<ClusterScoped<api.V1SelfSubjectAccessReview>>(
  'authorization.k8s.io/v1',
  'SelfSubjectAccessReview',
);

/**
 * Rejects if the server says that we may not write the Lease, which a standby would otherwise
 * learn only once the leader has gone. A question that gets no answer proves nothing.
 */
export async function assertMayTake(client: Client, lease: Required<ObjectName>): Promise<void> {
  const resourceAttributes = {
    ...lease,
    group: 'coordination.k8s.io',
    resource: 'leases',
    verb: 'update',
  };
  const review = await client
    .review(SelfReview, { spec: { resourceAttributes } })
    .catch(() => undefined);
  if (review?.status.allowed === false && !review.status.evaluationError)
    throw new Error(`this identity may read the Lease ${keyOf(lease)}, but not update it`);
}
