import {
  editReply,
  elbReply,
  type Layer,
  members,
  onActions,
  sendAlso,
  strings,
  succeeded,
  type Xml,
} from '../protocol.js';
import type { Account } from './account.js';
import { type Classic, classicRefusals, type Classics } from './classic-refusals.js';

/** Puts back what AWS keeps of a classic load balancer and moto loses. */
export function classicLoadBalancers(account: Account): Layer[] {
  const classics: Classics = new Map();

  const repairs = onActions('elb', {
    async CreateLoadBalancer(request, next) {
      const { LoadBalancerName = '', 'Listeners.member.1.InstancePort': port } = request.params;
      const reply = await next(request);
      if (!succeeded(reply)) return reply;
      await sendAlso(next, request, 'ConfigureHealthCheck', {
        LoadBalancerName,
        'HealthCheck.Target': `TCP:${port ?? 80}`,
        'HealthCheck.Interval': '30',
        'HealthCheck.Timeout': '5',
        'HealthCheck.HealthyThreshold': '10',
        'HealthCheck.UnhealthyThreshold': '2',
      });
      return reply;
    },

    // Given several ports at once, moto multiplies the listeners.
    async DeleteLoadBalancerListeners(request, next) {
      const { action, params } = request;
      for (const port of strings(params, 'LoadBalancerPorts.member')) {
        await sendAlso(next, request, action, {
          LoadBalancerName: params.LoadBalancerName ?? '',
          'LoadBalancerPorts.member.1': port,
        });
      }
      return elbReply(action);
    },

    // Moto knows only the instance ports that the load balancer was created with.
    SetLoadBalancerPoliciesForBackendServer: ({ action }) => Promise.resolve(elbReply(action)),

    async DescribeLoadBalancers(request, next) {
      return editReply(await next(request), 'LoadBalancerName', (description, name) => {
        const classic = classics.get(name);
        if (classic) restore(description, classic);
      });
    },
  });

  return [...classicRefusals(account, classics), repairs];
}

function restore(description: Xml, { listeners, backendPolicies }: Classic): void {
  for (const { Listener } of members(description, 'ListenerDescriptions')) {
    const listener = Listener as { LoadBalancerPort: string; InstanceProtocol?: string };
    listener.InstanceProtocol = listeners.get(listener.LoadBalancerPort)?.instanceProtocol;
  }
  description.BackendServerDescriptions = {
    member: [...backendPolicies]
      .filter(([, policies]) => policies.length > 0)
      .map(([InstancePort, member]) => ({ InstancePort, PolicyNames: { member } })),
  };
  const instances = new Set(members(description, 'Instances').map(({ InstanceId }) => InstanceId));
  description.Instances = { member: [...instances].map((InstanceId) => ({ InstanceId })) };
}
