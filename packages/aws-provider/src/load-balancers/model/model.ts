import type { CloudService } from '@outtree/cloud-provider-api';
import { ServiceAnnotations } from './annotations.js';
import { type ClassicModel, classicModel } from './classic.js';
import type { ModelContext } from './common.js';
import { type NetworkModel, networkModel } from './network.js';

export type Model = ClassicModel | NetworkModel;

/** False for the Services of the AWS Load Balancer Controller. */
export function isServed(service: CloudService): boolean {
  return !['external', 'nlb-ip'].includes(new ServiceAnnotations(service).raw('type'));
}

export function nodeLabelKeys(service: CloudService): string[] {
  return [...new ServiceAnnotations(service).pairs('target-node-labels').keys()];
}

/** Pure. Throws `InvalidRequestError` for a Service that cannot be served. */
export function buildModel(service: CloudService, context: ModelContext): Model {
  const annotations = new ServiceAnnotations(service);
  return annotations.raw('type') === 'nlb'
    ? networkModel(service, annotations, context)
    : classicModel(service, annotations, context);
}
