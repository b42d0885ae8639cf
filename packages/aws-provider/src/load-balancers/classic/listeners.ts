import {
  CreateLoadBalancerListenersCommand,
  DeleteLoadBalancerListenersCommand,
  type Listener,
  type LoadBalancerDescription,
  SetLoadBalancerListenerSSLCertificateCommand,
} from '@aws-sdk/client-elastic-load-balancing';
import { AwsError } from '../../clients/errors.js';
import { DENIED } from '../../clients/optional-actions.js';
import type { ClassicModel } from '../model/classic.js';
import type { Step, Sync } from '../sync.js';

export function listenerText(listener: Listener): string {
  const { Protocol = '', LoadBalancerPort = 0, InstanceProtocol = '', InstancePort = 0 } = listener;
  const route =
    `${Protocol}:${LoadBalancerPort} -> ${InstanceProtocol}:${InstancePort}`.toUpperCase();
  return listener.SSLCertificateId ? `${route} with ${listener.SSLCertificateId}` : route;
}

function same(a: Listener, b: Listener): boolean {
  return listenerText(a).toLowerCase() === listenerText(b).toLowerCase();
}

/** Resolves to the ports whose listeners had to be deleted and made again. */
export async function syncListeners(
  sync: Sync,
  { name, listeners: wanted }: ClassicModel,
  { ListenerDescriptions = [] }: LoadBalancerDescription,
): Promise<(number | undefined)[]> {
  const current = ListenerDescriptions.flatMap(({ Listener }) => Listener ?? []);
  const onPortOf = (listeners: readonly Listener[], like: Listener): Listener | undefined =>
    listeners.find((other) => other.LoadBalancerPort === like.LoadBalancerPort);

  const added = wanted.filter((listener) => !onPortOf(current, listener));
  if (added.length > 0) await sync.apply(createStep(name, added));

  const renewed = [];
  for (const old of current) {
    const next = onPortOf(wanted, old);
    if (!next || same(old, next) || (await swapCertificate(sync, name, old, next))) continue;
    await sync.apply(deleteStep(name, [old]));
    renewed.push(old.LoadBalancerPort);
    try {
      await sync.apply(createStep(name, [next]));
    } catch (error) {
      // A mistyped certificate must not leave the port closed.
      if (error instanceof AwsError) await sync.apply(createStep(name, [old]));
      throw error;
    }
  }

  const dropped = current.filter((listener) => !onPortOf(wanted, listener));
  if (dropped.length > 0) await sync.apply(deleteStep(name, dropped));
  return renewed;
}

/** Changes a certificate in place, which keeps the connections, if that is all and is allowed. */
async function swapCertificate(
  sync: Sync,
  name: string,
  old: Listener,
  { LoadBalancerPort, SSLCertificateId, ...next }: Listener,
): Promise<boolean> {
  if (!same(old, { ...next, LoadBalancerPort, SSLCertificateId: old.SSLCertificateId }))
    return false;
  const outcome = await sync.cloud.optional.attempt(
    'elasticloadbalancing:SetLoadBalancerListenerSSLCertificate',
    'changing certificates without recreating listeners',
    () =>
      sync.apply({
        action: 'update',
        resource: 'listener certificate',
        name: `${name}:${LoadBalancerPort ?? ''}`,
        before: old.SSLCertificateId,
        after: SSLCertificateId,
        api: 'elb',
        command: new SetLoadBalancerListenerSSLCertificateCommand({
          LoadBalancerName: name,
          LoadBalancerPort,
          SSLCertificateId,
        }),
      }),
  );
  return outcome !== DENIED;
}

function createStep(name: string, Listeners: Listener[]): Step {
  const command = new CreateLoadBalancerListenersCommand({ LoadBalancerName: name, Listeners });
  const after = Listeners.map(listenerText);
  return { action: 'create', resource: 'listeners', name, after, api: 'elb', command };
}

function deleteStep(name: string, listeners: Listener[]): Step {
  const command = new DeleteLoadBalancerListenersCommand({
    LoadBalancerName: name,
    LoadBalancerPorts: listeners.flatMap((listener) => listener.LoadBalancerPort ?? []),
  });
  const before = listeners.map(listenerText);
  return { action: 'delete', resource: 'listeners', name, before, api: 'elb', command };
}
