import type { CloudService } from '@outtree/cloud-provider-api';
import { PREFIX, ServiceAnnotations } from './annotations.js';
import { type ClassicModel, classicModel } from './classic.js';
import type { ModelContext } from './common.js';
import { type NetworkModel, networkModel } from './network.js';
import { foreignAnnotations } from './other-annotations.js';
import { Reading } from './reading.js';

export type Model = ClassicModel | NetworkModel;

/** False for the Services of the AWS Load Balancer Controller. */
export function isServed(service: CloudService): boolean {
  return !['external', 'nlb-ip'].includes(new ServiceAnnotations(service).raw('type'));
}

export function nodeLabelKeys(service: CloudService): string[] {
  return [...new ServiceAnnotations(service).pairs('target-node-labels').keys()];
}

export function kindOf(service: CloudService): Model['kind'] {
  return new ServiceAnnotations(service).raw('type') === 'nlb' ? 'network' : 'classic';
}

/** Pure. Throws `InvalidRequestError` only if the Service's ports cannot be served at all. */
export function buildModel(
  service: CloudService,
  context: ModelContext,
  kind = kindOf(service),
): Model {
  const reading = new Reading(service);
  const type = reading.raw('type');
  if (type !== 'nlb' && !/^\s*(classic|clb|elb)?\s*$/i.test(type)) {
    const message = `annotation ${PREFIX}type is ${JSON.stringify(type.slice(0, 200))}, which gives a classic ELB; only exactly "nlb" gives an NLB, and an ALB needs an Ingress`;
    reading.warn('AnnotationIgnored', message);
  }
  const model = (kind === 'network' ? networkModel : classicModel)(reading, context);
  reading.unapplied.push(...foreignAnnotations(service));
  return model;
}
