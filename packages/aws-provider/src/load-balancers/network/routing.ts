// Pure: where an NLB's listeners lead, and when one may be moved or removed.

import type { Listener, TargetGroup } from '@aws-sdk/client-elastic-load-balancing-v2';
import { type NodePort, probedPort } from '../groups/node-rules.js';
import type { NetworkModel, NetworkProtocol } from '../model/network.js';
import type { ObservedPort } from './observe.js';
import type { Targets } from './targets.js';

export interface Route {
  readonly listener: Listener;
  /** Absent if it forwards to none, or to several. */
  readonly group?: TargetGroup;
}

/** Whether the Nodes still take traffic on the group's port for this Service. */
export function isLive(
  { ports }: NetworkModel,
  group: TargetGroup | undefined,
): group is TargetGroup {
  return group !== undefined && ports.some(({ nodePort }) => nodePort === group.Port);
}

/** Whether it is on a port that the Service does not have. */
export function isSurplus({ ports }: NetworkModel, { listener }: Route): boolean {
  return !ports.some(({ port, nodePort }) => nodePort && port === listener.Port);
}

export function nodePortOf({ Protocol, Port = 0, HealthCheckPort }: TargetGroup): NodePort {
  const probePort = probedPort(HealthCheckPort, Port);
  return { protocol: Protocol as NetworkProtocol, nodePort: Port, probePort };
}

export function wantedNodePort({ wanted, targetGroup }: ObservedPort): NodePort {
  const { protocol, nodePort, probe, keepsProbe } = wanted.targetGroup;
  if (keepsProbe && targetGroup) return nodePortOf(targetGroup);
  return { protocol, nodePort, probePort: probedPort(probe.port, nodePort) };
}

export type Readiness = 'ready' | 'unchecked' | 'waiting' | 'failing';

/** Whether new targets can take over from old ones. AWS checks only those that a listener uses. */
export function readinessOf(old: Targets, next: Targets): Readiness {
  const serving = [...old].filter(([, state]) => state === 'healthy').map(([id]) => id);
  if (serving.length === 0) return 'ready';
  const states = [...next.values()];
  if (states.length === 0 || serving.some((id) => next.get(id) === 'initial')) return 'waiting';
  if (states.includes('healthy')) return 'ready';
  if (states.includes('initial')) return 'waiting';
  return states.every((state) => state === 'unused') ? 'unchecked' : 'failing';
}
