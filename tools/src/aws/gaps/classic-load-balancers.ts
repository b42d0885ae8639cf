import {
  afterSuccess,
  AwsError,
  editReply,
  elbReply,
  type Layer,
  members,
  onActions,
  type Params,
  strings,
  structures,
  succeeded,
  type Xml,
} from '../protocol.js';
import type { Account } from './account.js';

/** What AWS keeps of a load balancer and moto loses. */
interface Remembered {
  /** By the listener's port. */
  readonly instanceProtocols: Map<string, string>;
  /** By the instance's port. */
  readonly backendPolicies: Map<string, string[]>;
}

export function classicLoadBalancers({ moto }: Account): Layer[] {
  const remembered = new Map<string, Remembered>();

  function find({ LoadBalancerName: name = '' }: Params): Remembered {
    const loadBalancer = remembered.get(name);
    if (loadBalancer) return loadBalancer;
    throw new AwsError('LoadBalancerNotFound', `There is no ACTIVE Load Balancer named '${name}'`);
  }

  function rememberListeners(params: Params): void {
    for (const listener of structures(params, 'Listeners.member')) {
      const { LoadBalancerPort = '', Protocol = '', InstanceProtocol } = listener;
      const protocol = InstanceProtocol ?? (/^http/i.test(Protocol) ? 'HTTP' : 'TCP');
      find(params).instanceProtocols.set(LoadBalancerPort, protocol.toUpperCase());
    }
  }

  async function subnetsOf({ LoadBalancerName = '' }: Params): Promise<string[]> {
    const reply = await moto.elb.describeLoadBalancers({ LoadBalancerNames: [LoadBalancerName] });
    return reply.LoadBalancerDescriptions?.[0]?.Subnets ?? [];
  }

  async function requireOneSubnetPerZone(SubnetIds: string[]): Promise<void> {
    if (SubnetIds.length < 2) return;
    const { Subnets = [] } = await moto.ec2.describeSubnets({
      Filters: [{ Name: 'subnet-id', Values: SubnetIds }],
    });
    if (new Set(Subnets.map((subnet) => subnet.AvailabilityZone)).size < Subnets.length) {
      throw invalidConfiguration('ELB cannot be attached to multiple subnets in the same AZ.');
    }
  }

  // Moto answers 500 for most actions on a load balancer that does not exist.
  const requireExisting: Layer = (request, next) => {
    const { service, action, params } = request;
    const needsOne = !/^(Create|Delete)LoadBalancer$/.test(action) && params.LoadBalancerName;
    if (service === 'elb' && needsOne) find(params);
    return next(request);
  };

  const actions = onActions('elb', {
    async CreateLoadBalancer(request, next) {
      const { LoadBalancerName = '', 'Listeners.member.1.InstancePort': port } = request.params;
      await requireOneSubnetPerZone(strings(request.params, 'Subnets.member'));
      const reply = await next(request);
      if (!succeeded(reply)) return reply;
      remembered.set(LoadBalancerName, {
        instanceProtocols: new Map(),
        backendPolicies: new Map(),
      });
      rememberListeners(request.params);
      await moto.elb.configureHealthCheck({
        LoadBalancerName,
        HealthCheck: {
          Target: `TCP:${port ?? 80}`,
          Interval: 30,
          Timeout: 5,
          HealthyThreshold: 10,
          UnhealthyThreshold: 2,
        },
      });
      return reply;
    },

    DeleteLoadBalancer: afterSuccess((params) => remembered.delete(params.LoadBalancerName ?? '')),

    CreateLoadBalancerListeners: afterSuccess(rememberListeners),

    // Given several ports at once, moto multiplies the listeners.
    async DeleteLoadBalancerListeners({ action, params }) {
      for (const port of strings(params, 'LoadBalancerPorts.member')) {
        await moto.elb.deleteLoadBalancerListeners({
          LoadBalancerName: params.LoadBalancerName,
          LoadBalancerPorts: [Number(port)],
        });
      }
      return elbReply(action);
    },

    SetLoadBalancerPoliciesForBackendServer: afterSuccess((params) => {
      const policies = strings(params, 'PolicyNames.member');
      find(params).backendPolicies.set(params.InstancePort ?? '', policies);
    }),

    async AttachLoadBalancerToSubnets(request, next) {
      const added = strings(request.params, 'Subnets.member');
      await requireOneSubnetPerZone([...(await subnetsOf(request.params)), ...added]);
      return next(request);
    },

    async DetachLoadBalancerFromSubnets(request, next) {
      const detached = strings(request.params, 'Subnets.member');
      if ((await subnetsOf(request.params)).every((subnet) => detached.includes(subnet))) {
        throw invalidConfiguration('A LoadBalancer cannot be attached to zero subnets in VPC.');
      }
      return next(request);
    },

    async DescribeLoadBalancers(request, next) {
      return editReply(await next(request), 'LoadBalancerName', (description, name) => {
        const loadBalancer = remembered.get(name);
        if (loadBalancer) restore(description, loadBalancer);
      });
    },
  });

  return [requireExisting, actions];
}

function restore(description: Xml, { instanceProtocols, backendPolicies }: Remembered): void {
  for (const { Listener } of members(description, 'ListenerDescriptions')) {
    const listener = Listener as { LoadBalancerPort: string; InstanceProtocol?: string };
    listener.InstanceProtocol = instanceProtocols.get(listener.LoadBalancerPort);
  }
  description.BackendServerDescriptions = {
    member: [...backendPolicies]
      .filter(([, policies]) => policies.length > 0)
      .map(([InstancePort, member]) => ({ InstancePort, PolicyNames: { member } })),
  };
  const instances = new Set(members(description, 'Instances').map(({ InstanceId }) => InstanceId));
  description.Instances = { member: [...instances].map((InstanceId) => ({ InstanceId })) };
}

function invalidConfiguration(message: string): AwsError {
  return new AwsError('InvalidConfigurationRequest', message, 409);
}
