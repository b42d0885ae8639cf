import { Endpoints, Node, Pod, Service } from '@outtree/controller-framework/kinds';
import { prefixed } from '../../parity/fixtures/load-balancers.js';
import { CONTAINER, ipAt, LABELS, names, pod, QUANTITIES, running, times } from '../parts.js';
import type { Shape } from '../shape.js';

const headless = (ports: object[], selector?: object): object => ({
  clusterIP: 'None',
  ports,
  selector,
});
const numbered = (size: number): object[] => times(size, (name, at) => ({ name, port: at + 1 }));

export const networkShapes: readonly Shape[] = [
  {
    name: 'a Service that targets many named ports',
    largest: 8000,
    async make({ add, size }) {
      const ports = times(size, (name, at) => ({ name, containerPort: at + 1 }));
      await add(Pod, pod({ containers: [{ ...CONTAINER, ports }] }, running(1)));
      await add(Service, {
        spec: {
          ...headless(
            times(size, (name, at) => ({ name, port: at + 1, targetPort: name })),
            LABELS,
          ),
          publishNotReadyAddresses: true,
        },
      });
    },
  },
  {
    name: 'a Service with many ports and many pods',
    largest: 15_000,
    async make({ add, size }) {
      for (let count = 1; count <= size / 100; count++) await add(Pod, pod({}, running(count)));
      await add(Service, {
        spec: { ...headless(numbered(size), LABELS), publishNotReadyAddresses: true },
      });
    },
  },
  {
    name: 'mirrored Endpoints with many ports and many addresses',
    largest: 15_000,
    async make({ add, size }) {
      const metadata = { name: 'mirrored' };
      await add(Service, { metadata, spec: headless(numbered(1)) });
      await add(Endpoints, {
        metadata,
        subsets: [{ ports: numbered(size), addresses: times(size, (_, at) => ({ ip: ipAt(at) })) }],
      });
    },
  },
  {
    name: 'mirrored Endpoints with many subsets',
    largest: 20_000,
    async make({ add, size }) {
      const metadata = { name: 'mirrored' };
      await add(Service, { metadata, spec: headless(numbered(1)) });
      await add(Endpoints, {
        metadata,
        subsets: times(size, (_, at) => ({
          ports: [{ port: 1 + (at % 3) }],
          addresses: [{ ip: ipAt(at) }],
        })),
      });
    },
  },
  {
    name: 'zone hints beside Nodes with the ends of quantity',
    async make({ add }) {
      for (const [at, cpu] of QUANTITIES.entries()) {
        const { metadata } = await add(Node, {
          metadata: { labels: { 'topology.kubernetes.io/zone': `zone-${at % 2}` } },
          status: { allocatable: { cpu }, conditions: [{ type: 'Ready', status: 'True' }] },
        });
        await add(Pod, pod({ nodeName: metadata.name }, running(at + 1)));
      }
      await add(Service, {
        metadata: { annotations: { 'service.kubernetes.io/topology-mode': 'Auto' } },
        spec: headless(numbered(1), LABELS),
      });
    },
  },
  {
    name: 'a Node whose pod range has leading zeros',
    cloud: true,

    make: ({ add }) => add(Node, { spec: { podCIDR: '010.244.0200.000/024' } }),
  },
  {
    name: 'a load balancer with many ports, source ranges and TLS ports',
    largest: 20_000,
    cloud: true,
    expects: /need more rules than/,
    make: ({ add, size }) =>
      add(Service, {
        metadata: {
          annotations: prefixed({
            'ssl-cert': `arn:${'a'.repeat(size)}`,
            'ssl-ports': names(size).join(),
          }),
        },
        spec: {
          type: 'LoadBalancer',
          ports: numbered(size / 20),
          loadBalancerSourceRanges: times(size, (_, at) => `${ipAt(at)}/32`),
        },
      }),
  },
  {
    name: 'a load balancer with many unknown annotations',
    largest: 4000,
    cloud: true,
    make: ({ add, size }) =>
      add(Service, {
        metadata: {
          annotations: prefixed(Object.fromEntries(times(size, (name) => [`typ${name}`, '']))),
        },
        spec: { type: 'LoadBalancer', ports: numbered(1) },
      }),
  },
];
