import type { Service, ServicePort } from '@outtree/controller-framework/kinds';
import type { PodView } from '../../views/pods.js';

export interface Port {
  readonly name?: string;
  readonly port?: number;
  readonly protocol?: string;
  readonly appProtocol?: string;
}

/** The Service's ports as this pod serves them. A name that the pod lacks is left out. */
export function portsOf(pod: PodView, service: Service): Port[] {
  return (service.spec.ports ?? []).flatMap((servicePort) => {
    const { name, protocol, appProtocol } = servicePort;
    const port = targetPort(pod, servicePort);
    return port === undefined ? [] : [{ name, port, protocol, appProtocol }];
  });
}

function targetPort(
  { spec }: PodView,
  { targetPort: target, protocol }: ServicePort,
): number | undefined {
  if (typeof target !== 'string') return target;
  const sidecars = spec.initContainers?.filter((each) => each.restartPolicy === 'Always') ?? [];
  return [...spec.containers, ...sidecars]
    .flatMap(({ ports = [] }) => ports)
    .find((port) => port.name === target && port.protocol === protocol)?.containerPort;
}

export function portKey({ name = '', port, protocol = '', appProtocol = '' }: Port): string {
  return `${name}:${port ?? ''}/${protocol}/${appProtocol}`;
}

export function portsKey(ports: readonly Port[] | null | undefined): string {
  return (ports ?? []).map(portKey).sort().join();
}
