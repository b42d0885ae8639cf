import { RecentMap } from '@outtree/controller-framework/component';
import type { Service } from '@outtree/controller-framework/kinds';
import { remembering } from '../../views/remembering.js';
import { lastingContainersOf, type PodView } from '../../views/pods.js';

const REMEMBERED_LISTS = 16;

export interface Port {
  readonly name?: string;
  readonly port?: number;
  readonly protocol?: string;
  readonly appProtocol?: string;
}

/**
 * The Service's ports as this pod serves them. A name that the pod lacks is left out. Pods that
 * serve alike get the very same list, since a Service can have thousands of both.
 */
export function portsOf(pod: PodView, service: Service): readonly Port[] {
  const { targets, lists } = resolutionsOf(service);
  const named = namedPorts(pod, targets);
  return lists.use([...named].join(), () =>
    (service.spec.ports ?? []).flatMap(({ name, protocol, appProtocol, targetPort }) => {
      const port =
        typeof targetPort === 'string'
          ? named.get(portKey({ name: targetPort, protocol }))
          : targetPort;
      return port === undefined ? [] : [{ name, port, protocol, appProtocol }];
    }),
  );
}

const resolutionsOf = remembering(({ spec: { ports = [] } }: Service) => ({
  targets: new Set(
    ports.flatMap(({ targetPort: name, protocol }) =>
      typeof name === 'string' ? portKey({ name, protocol }) : [],
    ),
  ),
  lists: new RecentMap<string, readonly Port[]>(REMEMBERED_LISTS),
}));

/** The numbers that the pod gives to these names. The first of a name counts. */
function namedPorts(pod: PodView, targets: ReadonlySet<string>): Map<string, number> {
  if (targets.size === 0) return new Map();
  return new Map(
    lastingContainersOf(pod)
      .flatMap(({ ports = [] }) => ports)
      .reverse()
      .map(
        ({ name, protocol, containerPort }) =>
          [portKey({ name, protocol }), containerPort] as const,
      )
      .filter(([key]) => targets.has(key)),
  );
}

export function portKey({ name = '', port, protocol = '', appProtocol = '' }: Port): string {
  return `${name}:${port ?? ''}/${protocol}/${appProtocol}`;
}

export function portsKey(ports: readonly Port[] | null | undefined): string {
  return ports ? keyOfList(ports) : '';
}

const keyOfList = remembering((ports: readonly Port[]) => ports.map(portKey).sort().join());
