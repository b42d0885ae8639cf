import type { Service } from '@outtree/controller-framework/kinds';
import type { PodView } from '../../views/pods.js';

export interface Port {
  readonly name?: string;
  readonly port?: number;
  readonly protocol?: string;
  readonly appProtocol?: string;
}

/** The Service's ports as this pod serves them. A name that the pod lacks is left out. */
export function portsOf(pod: PodView, service: Service): Port[] {
  let named: ReadonlyMap<string, number> | undefined;
  return (service.spec.ports ?? []).flatMap(({ name, protocol, appProtocol, targetPort }) => {
    const port =
      typeof targetPort === 'string'
        ? (named ??= namedPorts(pod)).get(portKey({ name: targetPort, protocol }))
        : targetPort;
    return port === undefined ? [] : [{ name, port, protocol, appProtocol }];
  });
}

/** A map, since a pod and a Service can each have thousands. The first of a name counts. */
function namedPorts({ spec }: PodView): Map<string, number> {
  const sidecars = spec.initContainers?.filter((each) => each.restartPolicy === 'Always') ?? [];
  const all = [...spec.containers, ...sidecars].flatMap(({ ports = [] }) => ports);
  return new Map(
    all
      .reverse()
      .map(({ name, protocol, containerPort }) => [portKey({ name, protocol }), containerPort]),
  );
}

export function portKey({ name = '', port, protocol = '', appProtocol = '' }: Port): string {
  return `${name}:${port ?? ''}/${protocol}/${appProtocol}`;
}

export function portsKey(ports: readonly Port[] | null | undefined): string {
  return (ports ?? []).map(portKey).sort().join();
}
