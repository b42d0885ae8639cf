import type { Cloud } from '../cloud.js';
import type { Exclusion } from '../load-balancers/backends.js';

/** The words for each cause that keeps a Node out of every load balancer. */
export function exclusionTexts({
  cluster,
  vpcId,
}: Cloud): Record<Exclusion['cause'], [cause: string, remedy: string]> {
  return {
    'no-instance': [
      'the provider ID names no EC2 instance',
      'let the Node be initialised; a Fargate Node or one of another cloud is never a backend',
    ],
    'not-found': ['EC2 does not know the instance', 'correct the provider ID or the region'],
    untagged: [`the instance lacks the tag ${cluster.key}`, 'add the tag to the instance'],
    'other-vpc': [`the instance is outside ${vpcId}`, 'move it, or correct VPC'],
    'not-running': ['the instance is not running', 'start it, or delete the Node'],
  };
}
