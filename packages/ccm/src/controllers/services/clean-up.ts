import type { LoadBalancers } from '@outtree/cloud-provider-api';
import {
  type Context,
  isDeleting,
  messageOf,
  removeFinalizer,
} from '@outtree/controller-framework';
import { Service } from '@outtree/controller-framework/kinds';
import { because } from '../../cloud.js';
import { brakedCall } from './braked-call.js';
import { classOf, finalizerOf } from './class.js';
import { pauseOf } from './pause.js';
import { newLedger } from './retry.js';
import { type Scope, standingOf } from './standing.js';
import { saveStatus } from './status.js';
import { cloudFailure } from './sync.js';

/** The stock role may patch only a Service's status, through which its metadata can change too. */
export const THROUGH_STATUS = { subresource: 'status' };

const LOOKS = 3;

/** Deletes what the cloud has for the Service, and only then lets the Service go. */
export async function cleanUp(
  cloud: LoadBalancers,
  scope: Scope,
  service: Service,
  given: Context,
): Promise<void> {
  const { namespace, name, uid } = service.metadata;
  // The stock role may list Services, but not get one.
  const readLive = async (): Promise<Service | undefined> =>
    (
      await given.client.list(Service, { namespace, fieldSelector: { 'metadata.name': name } })
    ).find(({ metadata }) => metadata.uid === uid);
  const provided = async (): Promise<boolean> => {
    const live = await readLive();
    return !live || (standingOf(live, scope, true).is === 'unwanted' && !pauseOf(live));
  };
  const context = because(given, { reason: 'LoadBalancerUnwanted', objects: [service], provided });
  const { client, events } = context;

  const served = scope.serves(service);
  if (served && context.failures === 0)
    events.normal(service, 'DeletingLoadBalancer', 'Deleting the load balancer');
  const ledger = newLedger();
  const call = brakedCall(context, service, ledger);
  await cloud.delete(service, call).catch((error: unknown) => {
    // For another controller's Service we only look for what may be left from a time when it was ours.
    const isHopeless = !served && ledger.proposed.length === 0 && context.failures >= LOOKS - 1;
    if (!isHopeless || context.signal.aborted)
      throw cloudFailure('DeleteLoadBalancerFailed', error, context);
    context.log.warn("Could not look for a load balancer of another controller's Service", {
      error: messageOf(error),
    });
  });
  if (served) events.normal(service, 'DeletedLoadBalancer', 'Deleted the load balancer');

  const live = await readLive();
  if (!live) return;
  const goesNow = isDeleting(live) && live.metadata.finalizers?.length === 1;
  const ingress = served && classOf(live) === scope.className ? [] : undefined;
  const cleared = goesNow
    ? live
    : await saveStatus(live, { ingress, problems: [], held: null }, context);
  await removeFinalizer(client, Service, cleared, finalizerOf(scope.className), THROUGH_STATUS);
}
