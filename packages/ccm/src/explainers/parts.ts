// Pure: what part each Node has in one load balancer.

import type { BackendHealth, LoadBalancerHealth } from '@outtree/cloud-provider-api';
import { groupBy } from '@outtree/controller-framework';
import type { NodeView } from '../controllers/nodes/view.js';
import { exclusionOf } from '../controllers/services/eligibility.js';
import { capitalised } from './words.js';

export interface Part {
  /** A Node's name, or the ID of a machine that is no Node. */
  readonly name: string;
  readonly isNode: boolean;
  readonly mayServe: boolean;
  /** It follows the name, as in `is healthy`. */
  readonly text: string;
  /** Given unless all is as it should be. */
  readonly fault?: { readonly reason: string; readonly remedy: string };
}

/** `needsPod` is true of each Node that fails the check by design, as it has none of the pods. */
export function partsIn(
  { backends, leftOut }: LoadBalancerHealth,
  nodes: readonly NodeView[],
  needsPod: (nodeName: string) => boolean,
): Part[] {
  const byNode = groupBy(backends, ({ nodeName }) => nodeName);
  const causes = new Map(leftOut.map((each) => [each.nodeName, each]));
  const ofNodes = nodes.flatMap((node): Part[] => {
    const { name } = node.metadata;
    const own = byNode.get(name);
    if (own) return registered(name, own, needsPod(name));
    const absent = { name, isNode: true, mayServe: false };
    const exclusion = exclusionOf(node);
    if (exclusion) return [{ ...absent, text: `is not a backend, because ${exclusion.cause}` }];
    const { cause, remedy } = causes.get(name) ?? {
      cause: 'it has yet to be registered',
      remedy: 'check that a manager holds the Lease, and that the Service is not paused',
    };
    const fault = remedy ? { reason: 'NotABackend', remedy: capitalised(remedy) } : undefined;
    return [{ ...absent, text: `is not a backend, because ${cause}`, fault }];
  });
  const strangers = groupBy(byNode.get(undefined) ?? [], ({ machine }) => machine);
  return [
    ...ofNodes,
    ...[...strangers].flatMap(([machine, own]) =>
      registered(machine, own, false).map((part) => ({ ...part, isNode: false, fault: undefined })),
    ),
  ];
}

/** One part for each verdict, which names its ports only if they differ. */
function registered(name: string, backends: readonly BackendHealth[], needsPod: boolean): Part[] {
  const byVerdict = groupBy(backends, ({ state, detail }) => `${state} ${detail}`);
  return [...byVerdict.values()].flatMap((alike) =>
    alike.slice(0, 1).map(({ state, detail }): Part => {
      const ports =
        byVerdict.size > 1 ? ` on port ${alike.map(({ port }) => port).join(', ')}` : '';
      const part = { name, isNode: true, mayServe: state === 'healthy' || state === 'unknown' };
      const text = `is ${state === 'unknown' ? 'of unknown health' : state}${ports}${detail === state ? '' : ` (${detail})`}`;
      if (state !== 'unhealthy') return { ...part, text };
      if (needsPod) {
        const cause = 'externalTrafficPolicy is Local and it runs no ready pod of the Service';
        return { ...part, text: `${text}, as is right, because ${cause}` };
      }
      const checks = [...new Set(alike.flatMap(({ check }) => check ?? []))].join(', ');
      const remedy = `Check that the machine runs, that kube-proxy answers the health check${checks && ` ${checks}`} there, that the Service has ready pods, and that no firewall is in the way`;
      return { ...part, text, fault: { reason: 'BackendUnhealthy', remedy } };
    }),
  );
}
