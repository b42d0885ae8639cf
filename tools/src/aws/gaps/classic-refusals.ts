import { requireCertificate } from '../certificates.js';
import {
  afterSuccess,
  AwsError,
  invalid,
  type Layer,
  onActions,
  type Params,
  strings,
  structures,
  succeeded,
} from '../protocol.js';
import type { Account } from './account.js';
import { requireGroups, requireName, requireRunning, requireSubnets } from './placement.js';
import { CLASSIC_TLS_POLICIES } from './tls-policies.js';

export interface ClassicListener {
  readonly protocol: string;
  readonly instanceProtocol: string;
  readonly instancePort?: string;
}

export interface Classic {
  readonly vpcId?: string;
  subnets: readonly string[];
  /** By their ports. */
  listeners: Map<string, ClassicListener>;
  readonly policies: Set<string>;
  /** By the instance's port. */
  readonly backendPolicies: Map<string, string[]>;
}

/** By name. */
export type Classics = Map<string, Classic>;

/** Refuses what the classic API does, and keeps the facts that it takes to know. */
export function classicRefusals(account: Account, classics: Classics): Layer[] {
  function find({ LoadBalancerName: name = '' }: Params): Classic {
    const found = classics.get(name);
    if (found) return found;
    throw new AwsError('LoadBalancerNotFound', `There is no ACTIVE Load Balancer named '${name}'`);
  }

  /** `check` throws, or may return what to note once moto has agreed. */
  const checked =
    (check: (params: Params) => (() => unknown) | undefined): Layer =>
    async (request, next) => {
      const note = check(request.params);
      const reply = await next(request);
      if (succeeded(reply)) note?.();
      return reply;
    };

  // Moto answers 500 for most actions on a load balancer that does not exist.
  const requireExisting: Layer = (request, next) => {
    const { service, action, params } = request;
    const needsOne = !/^(Create|Delete)LoadBalancer$/.test(action) && params.LoadBalancerName;
    if (service === 'elb' && needsOne) find(params);
    return next(request);
  };

  const actions = onActions('elb', {
    CreateLoadBalancer: checked((params) => {
      const { LoadBalancerName: name = '' } = params;
      requireName(name);
      const subnets = strings(params, 'Subnets.member');
      const vpcId = requireSubnets(account.ec2, subnets, [], invalidConfiguration)[0]?.vpcId;
      requireGroups(account, strings(params, 'SecurityGroups.member'), vpcId);
      const listeners = withListeners(new Map(), params);
      const rest = { policies: new Set<string>(), backendPolicies: new Map<string, string[]>() };
      return () => classics.set(name, { vpcId, subnets, listeners, ...rest });
    }),

    DeleteLoadBalancer: afterSuccess((params) => classics.delete(params.LoadBalancerName ?? '')),

    CreateLoadBalancerListeners: checked((params) => {
      const listeners = withListeners(find(params).listeners, params);
      return () => (find(params).listeners = listeners);
    }),

    DeleteLoadBalancerListeners: afterSuccess((params) => {
      for (const port of strings(params, 'LoadBalancerPorts.member')) {
        find(params).listeners.delete(port);
      }
    }),

    SetLoadBalancerListenerSSLCertificate: checked((params) => {
      if (!isSecure(listenerOf(find(params), params).protocol)) {
        throw invalidConfiguration('Only SSL and HTTPS listeners take a certificate');
      }
      requireCertificate(params.SSLCertificateId ?? '');
    }),

    CreateLoadBalancerPolicy: checked((params) => {
      const reference = structures(params, 'PolicyAttributes.member').find(
        ({ AttributeName }) => AttributeName === 'Reference-Security-Policy',
      )?.AttributeValue;
      if (reference !== undefined && !CLASSIC_TLS_POLICIES.has(reference)) {
        throw invalidConfiguration(`The referenced security policy '${reference}' does not exist`);
      }
      return () => find(params).policies.add(params.PolicyName ?? '');
    }),

    SetLoadBalancerPoliciesOfListener: checked((params) => {
      listenerOf(find(params), params);
      policiesOf(find(params), params);
    }),

    SetLoadBalancerPoliciesForBackendServer: checked((params) => {
      const policies = policiesOf(find(params), params);
      return () => find(params).backendPolicies.set(params.InstancePort ?? '', policies);
    }),

    ConfigureHealthCheck: checked((params) => {
      const target = params['HealthCheck.Target'] ?? '';
      const port = Number(/^(?:(?:TCP|SSL):(?=\d+$)|HTTPS?:(?=\d+\/))(\d+)/i.exec(target)?.[1]);
      if (!(port >= 1 && port <= 65535)) throw invalid(`Invalid health check target '${target}'`);
      if (Number(params['HealthCheck.Timeout']) >= Number(params['HealthCheck.Interval'])) {
        throw invalid('HealthCheck timeout must be less than interval');
      }
    }),

    ApplySecurityGroupsToLoadBalancer: checked((params) => {
      requireGroups(account, strings(params, 'SecurityGroups.member'), find(params).vpcId);
    }),

    RegisterInstancesWithLoadBalancer: checked((params) => {
      const ids = structures(params, 'Instances.member').map(({ InstanceId = '' }) => InstanceId);
      requireRunning(account.ec2, ids, find(params).vpcId, 'InvalidInstance');
    }),

    AttachLoadBalancerToSubnets: checked((params) => {
      const { subnets } = find(params);
      const all = [...new Set([...subnets, ...strings(params, 'Subnets.member')])];
      requireSubnets(account.ec2, all, subnets, invalidConfiguration);
      return () => (find(params).subnets = all);
    }),

    DetachLoadBalancerFromSubnets: checked((params) => {
      const detached = strings(params, 'Subnets.member');
      const left = find(params).subnets.filter((subnet) => !detached.includes(subnet));
      if (left.length === 0) {
        throw invalidConfiguration('A LoadBalancer cannot be attached to zero subnets in VPC.');
      }
      return () => (find(params).subnets = left);
    }),
  });

  return [requireExisting, actions];
}

function withListeners(before: Classic['listeners'], params: Params): Classic['listeners'] {
  const listeners = new Map(before);
  for (const given of structures(params, 'Listeners.member')) {
    const { LoadBalancerPort: port = '' } = given;
    const listener = parseListener(given);
    const existing = listeners.get(port) ?? listener;
    if (JSON.stringify(existing) !== JSON.stringify(listener)) {
      throw new AwsError('DuplicateListener', `Another listener already exists on port ${port}`);
    }
    for (const { instancePort, instanceProtocol } of listeners.values()) {
      if (instancePort !== listener.instancePort) continue;
      if (isSecure(instanceProtocol) === isSecure(listener.instanceProtocol)) continue;
      throw invalidConfiguration(
        `Listeners cannot use instance port ${instancePort ?? ''} with secure and insecure protocols`,
      );
    }
    listeners.set(port, listener);
  }
  return listeners;
}

function parseListener(given: Params): ClassicListener {
  const protocol = given.Protocol?.toUpperCase() ?? '';
  const [plain = '', secure] = protocol.startsWith('HTTP') ? ['HTTP', 'HTTPS'] : ['TCP', 'SSL'];
  const instanceProtocol = given.InstanceProtocol?.toUpperCase() ?? plain;
  if (![protocol, instanceProtocol].every((each) => each === plain || each === secure)) {
    const message = `A listener cannot take ${protocol} and speak ${instanceProtocol} to instances`;
    throw new AwsError('UnsupportedProtocol', message);
  }
  if (given.SSLCertificateId) requireCertificate(given.SSLCertificateId);
  else if (isSecure(protocol)) throw invalid('Secure listeners need an SSLCertificateId');
  return { protocol, instanceProtocol, instancePort: given.InstancePort };
}

function listenerOf({ listeners }: Classic, { LoadBalancerPort = '' }: Params): ClassicListener {
  const listener = listeners.get(LoadBalancerPort);
  if (listener) return listener;
  throw new AwsError('ListenerNotFound', `There is no listener on port ${LoadBalancerPort}`);
}

function policiesOf({ policies }: Classic, params: Params): string[] {
  const names = strings(params, 'PolicyNames.member');
  const unknown = names.find((name) => !policies.has(name));
  if (unknown === undefined) return names;
  throw new AwsError('PolicyNotFound', `There is no policy with name ${unknown}`);
}

function isSecure(protocol: string): boolean {
  return protocol === 'SSL' || protocol === 'HTTPS';
}

function invalidConfiguration(message: string): AwsError {
  return new AwsError('InvalidConfigurationRequest', message, 409);
}
