import type * as api from '@kubernetes/client-node';
import { builtIn } from '../kinds/built-in.js';
import type { Kind } from '../kinds/kind.js';
import type { ClusterScoped } from '../kinds/wire.js';
import type { Client } from './client.js';

const SelfReview = builtIn.clusterScoped<ClusterScoped<api.V1SelfSubjectAccessReview>>(
  'authorization.k8s.io/v1',
  'SelfSubjectAccessReview',
);

export interface Scope {
  readonly namespace?: string;
  readonly name?: string;
  readonly subresource?: string;
}

/** Asks the API server whether this client may do something, without trying it. */
export async function accessOf(
  client: Client,
  verb: string,
  { group, plural: resource }: Pick<Kind, 'group' | 'plural'>,
  scope: Scope,
): Promise<'allowed' | 'refused' | 'unknown'> {
  const spec = { resourceAttributes: { ...scope, group, resource, verb } };
  const review = await client.review(SelfReview, { spec }).catch(() => undefined);
  if (review?.status.allowed) return 'allowed';
  return review && !review.status.evaluationError ? 'refused' : 'unknown';
}
