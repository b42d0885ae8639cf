import { fileURLToPath } from 'node:url';
import { Labels, Taints } from '@outtree/cloud-provider-api';
import { findCondition, keyOf, labelOf } from '@outtree/controller-framework';
import { Deployment, EndpointSlice, Node, Service } from '@outtree/controller-framework/kinds';
import { linesFor, type Step } from './step.js';
import { movedVolume, provisionedVolume } from './volume-steps.js';

const EXAMPLES = fileURLToPath(new URL('../../../examples', import.meta.url));
const NODE_COUNT = 3;

export const initialisedNodes: Step = {
  title: 'ccm initialises the Nodes from EC2',
  async act({ cloud }) {
    const { zones } = cloud.network;
    for (let number = 1; number <= NODE_COUNT; number++) {
      await cloud.addMachine(`node-${number}`, {
        uninitialised: true,
        zone: zones[number % zones.length]?.name,
      });
    }
  },
  observe: async ({ cluster }) =>
    linesFor(await cluster.client.list(Node), (node) => {
      const { providerID, taints = [] } = node.spec;
      const done =
        providerID !== undefined && !taints.some(({ key }) => key === Taints.uninitialized);
      return (
        done && `${node.metadata.name}  ${providerID}  ${labelOf(node, Labels.instanceType) ?? ''}`
      );
    }),
};

const routedRanges: Step = {
  title: 'kcm gives each Node a pod CIDR, and ccm routes it',
  async observe({ cluster, cloud }) {
    const { routes } = await cloud.aws.inventory();
    return linesFor(await cluster.client.list(Node), ({ metadata, spec, status }) => {
      const machine = cloud.machines.find(({ nodeName }) => nodeName === metadata.name);
      const routed = routes.some(
        ({ destination, target }) => destination === spec.podCIDR && target === machine?.name,
      );
      const reported = findCondition(status.conditions, 'NetworkUnavailable')?.status === 'False';
      return routed && reported && `${spec.podCIDR ?? ''} -> ${machine?.id ?? ''}`;
    });
  },
};

const loadBalancer: Step = {
  title: 'The Service in examples/ gets an ELB, with the Nodes behind it',
  act: ({ cluster }) => cluster.kubectl('apply', '--filename', EXAMPLES),
  async observe({ cluster, cloud }) {
    const services = (await cluster.client.list(Service)).filter(
      ({ spec }) => spec.type === 'LoadBalancer',
    );
    const { LoadBalancerDescriptions: balancers = [] } = await cloud.aws.elb.describeLoadBalancers(
      {},
    );
    return linesFor(services, (service) => {
      const hostname = service.status.loadBalancer?.ingress?.[0]?.hostname;
      const backends =
        balancers
          .find(({ DNSName }) => DNSName === hostname)
          ?.Instances?.map(({ InstanceId }) => InstanceId) ?? [];
      return (
        cloud.machines.every(({ id }) => backends.includes(id)) &&
        `${keyOf(service)}  ${hostname ?? ''}\nbackends: ${backends.join(', ')}`
      );
    });
  },
};

const deployment: Step = {
  title: "The Deployment in examples/ runs, and its pods are that Service's endpoints",
  async observe({ cluster: { client } }) {
    const namespace = 'default';
    const wanted = (await client.list(Deployment, { namespace })).reduce(
      (sum, { spec }) => sum + (spec.replicas ?? 0),
      0,
    );
    const endpoints = (await client.list(EndpointSlice, { namespace })).flatMap(
      (slice) => (slice.endpoints as EndpointSlice['endpoints'] | null) ?? [],
    );
    if (endpoints.length !== wanted) return undefined;
    return linesFor(
      endpoints,
      ({ conditions, targetRef, addresses, nodeName = '' }) =>
        conditions?.ready && `${targetRef?.name ?? ''}  ${addresses.join()} on ${nodeName}`,
    );
  },
};

export const steps: readonly Step[] = [
  initialisedNodes,
  routedRanges,
  loadBalancer,
  deployment,
  provisionedVolume,
  movedVolume,
];
