import type { Service } from '@outtree/controller-framework/kinds';
import type { NodeView } from '../src/controllers/nodes/view.js';

/** Named `a`, and created at time 0. */
export function node(metadata = {}, spec = {}, status = {}): NodeView {
  const identity = { name: 'a', creationTimestamp: '1970-01-01T00:00:00Z' };
  return { metadata: { ...identity, ...metadata }, spec, status } as NodeView;
}

export function service(metadata = {}, spec = {}, status = {}): Service {
  const identity = { namespace: 'default', name: 'web', uid: 'u' };
  return {
    metadata: { ...identity, ...metadata },
    spec: { type: 'LoadBalancer', ...spec },
    status,
  } as Service;
}
