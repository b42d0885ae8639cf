// Pure: how a classic ELB gets from the listeners that it has to those that it should have.

import type { Listener, ListenerDescription } from '@aws-sdk/client-elastic-load-balancing';
import type { ClassicModel } from '../model/classic.js';
import { sparePort } from '../model/ports.js';

/** AWS lets these listeners not exist side by side, so the old ones must go first. */
export interface Exchange {
  readonly old: readonly Listener[];
  readonly next: readonly Listener[];
}

interface ListenerDiff {
  readonly added: readonly Listener[];
  readonly exchanges: readonly Exchange[];
}

export function listenersIn(descriptions: readonly ListenerDescription[] = []): Listener[] {
  return descriptions.flatMap(({ Listener }) => Listener ?? []);
}

export function listenerText(listener: Listener): string {
  const { Protocol = '', LoadBalancerPort = 0, InstanceProtocol = '', InstancePort = 0 } = listener;
  const route =
    `${Protocol}:${LoadBalancerPort} -> ${InstanceProtocol}:${InstancePort}`.toUpperCase();
  return listener.SSLCertificateId ? `${route} with ${listener.SSLCertificateId}` : route;
}

export function isSame(a: Listener, b: Listener): boolean {
  return listenerText(a).toLowerCase() === listenerText(b).toLowerCase();
}

export function isSecure(protocol: string | undefined): boolean {
  return /^(https|ssl)$/i.test(protocol ?? '');
}

/** Listeners that share an instance port must all be secure there, or none. */
function clash(a: Listener, b: Listener): boolean {
  return (
    a.LoadBalancerPort === b.LoadBalancerPort ||
    (a.InstancePort === b.InstancePort &&
      isSecure(a.InstanceProtocol) !== isSecure(b.InstanceProtocol))
  );
}

export function diffListeners(
  wanted: readonly Listener[],
  current: readonly Listener[],
): ListenerDiff {
  const added: Listener[] = [];
  let exchanges: Exchange[] = [];
  for (const listener of wanted) {
    if (current.some((found) => isSame(found, listener))) continue;
    const old = current.filter((found) => clash(found, listener));
    if (old.length === 0) {
      added.push(listener);
      continue;
    }
    const joined = exchanges.filter((each) => each.old.some((found) => old.includes(found)));
    const merged = {
      old: [...new Set([...joined.flatMap((each) => each.old), ...old])],
      next: [...joined.flatMap((each) => each.next), listener],
    };
    exchanges = [...exchanges.filter((each) => !joined.includes(each)), merged];
  }
  return { added, exchanges };
}

/** Whether a new certificate is all that the exchange brings. */
export function isCertificateOnly({ old, next }: Exchange): boolean {
  const bare = (listeners: readonly Listener[]): string =>
    JSON.stringify(listeners.map((each) => listenerText({ ...each, SSLCertificateId: undefined })));
  return bare(old) === bare(next);
}

/** Moves to its port's node port, as it is, each listener that could not be made as the Service asks. */
export function strandedListeners(
  { ports }: ClassicModel,
  current: readonly Listener[],
): Exchange[] {
  return current.flatMap((old) => {
    const { nodePort } = ports.find(({ port }) => port === old.LoadBalancerPort) ?? {};
    if (!nodePort || nodePort === old.InstancePort) return [];
    return [{ old: [old], next: [{ ...old, InstancePort: nodePort }] }];
  });
}

/** The listeners on ports that the Service does not have. */
export function surplusListeners(
  { ports }: ClassicModel,
  current: readonly Listener[],
): Listener[] {
  const served = new Set(ports.filter(({ nodePort }) => nodePort).map(({ port }) => port));
  return current.filter(({ LoadBalancerPort = 0 }) => !served.has(LoadBalancerPort));
}

/** Those of them that still carry traffic, as when only a port's number has changed. */
export function liveSurplus(model: ClassicModel, current: readonly Listener[]): Listener[] {
  const nodePorts = new Set(model.ports.map(({ nodePort }) => nodePort));
  return surplusListeners(model, current).filter(({ InstancePort }) => nodePorts.has(InstancePort));
}

/**
 * A listener like this one that leads nowhere, by which AWS shows whether it would accept the real
 * one. Gives `undefined` if there is such a one already.
 */
export function trialListener(
  like: Listener,
  { ports }: ClassicModel,
  current: readonly Listener[],
): Listener | undefined {
  const on = (port: number | undefined): Listener => ({
    ...like,
    LoadBalancerPort: port,
    InstancePort: port,
  });
  if (current.some((found) => isSame(found, on(found.LoadBalancerPort)))) return undefined;
  return on(
    sparePort([
      ...ports.flatMap(({ port, nodePort }) => [port, nodePort]),
      ...current.flatMap((found) => [found.LoadBalancerPort, found.InstancePort]),
    ]),
  );
}
