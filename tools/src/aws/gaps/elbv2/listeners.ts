import { isDeepStrictEqual } from 'node:util';
import { requireCertificate } from '../../certificates.js';
import { AwsError, invalid, type Params, strings, structures, type Xml } from '../../protocol.js';
import { begin } from '../../settings.js';
import type { Account } from '../account.js';
import { noteCreated, tagsIn } from '../tags.js';
import { DEFAULT_TLS_POLICY, NETWORK_TLS_POLICIES } from '../tls-policies.js';
import { requireFamilies } from './network.js';
import {
  type Actions,
  balancerOf,
  groupsOf,
  invalidConfiguration,
  type Listener,
  listenerOf,
  listenersOf,
  newArn,
  page,
  targetGroupOf,
  userOf,
} from './state.js';
import { requireTargetQuotas } from './targets.js';

const ALPN_POLICIES = ['HTTP1Only', 'HTTP2Only', 'HTTP2Optional', 'HTTP2Preferred', 'None'];

/** The protocols of the target groups that each protocol of a listener can forward to. */
const FORWARDS_TO: Readonly<Record<string, readonly string[]>> = {
  TCP: ['TCP', 'TCP_UDP'],
  TLS: ['TCP', 'TLS'],
  UDP: ['UDP', 'TCP_UDP'],
  TCP_UDP: ['TCP_UDP'],
};

export const listenerActions: Actions = {
  CreateListener(account, params) {
    const balancer = balancerOf(account, params.LoadBalancerArn);
    const others = listenersOf(account, balancer);
    const existing = others.find(({ port }) => port === params.Port);
    const listener = edited(params, {
      arn: existing?.arn ?? newArn(balancer.arn.replace(/.*:loadbalancer/, 'listener')),
      balancerArn: balancer.arn,
      port: '',
      protocol: '',
      targetGroupArn: '',
      moreCertificates: existing?.moreCertificates ?? [],
    });
    if (existing && !isDeepStrictEqual(existing, listener)) throw duplicate();
    if (!existing) {
      if (others.length >= account.settings.listenersPerNlb) {
        throw new AwsError('TooManyListeners', 'The quota of listeners has been reached');
      }
      store(account, listener);
      noteCreated(account.tags, listener.arn, tagsIn(params, 'Tags.member'));
    }
    return { Listeners: { member: [describe(listener)] } };
  },

  ModifyListener(account, params) {
    const listener = edited(params, listenerOf(account, params.ListenerArn));
    store(account, listener);
    return { Listeners: { member: [describe(listener)] } };
  },

  DeleteListener(account, { ListenerArn }) {
    const { arn } = listenerOf(account, ListenerArn);
    account.elbv2.listeners.delete(arn);
    account.tags.delete(arn);
    return {};
  },

  DescribeListeners(account, params) {
    const arns = strings(params, 'ListenerArns.member');
    if (!params.LoadBalancerArn && arns.length === 0) {
      throw invalid('Either listener ARNs or a load balancer ARN must be specified');
    }
    const listeners = params.LoadBalancerArn
      ? listenersOf(account, balancerOf(account, params.LoadBalancerArn))
      : arns.map((arn) => listenerOf(account, arn));
    return page('Listeners', listeners, params, describe);
  },

  AddListenerCertificates(account, params) {
    const listener = listenerOf(account, params.ListenerArn);
    const added = oneCertificate(params);
    if (listener.protocol !== 'TLS') throw invalid('Only TLS listeners take certificates');
    requireCertificate(added);
    if (!listener.moreCertificates.includes(added)) {
      const all = listenersOf(account, balancerOf(account, listener.balancerArn));
      const count = all.flatMap(({ moreCertificates }) => moreCertificates).length;
      if (count >= account.settings.certificatesPerNlb) {
        throw new AwsError('TooManyCertificates', 'The quota of certificates has been reached');
      }
      const moreCertificates = [...listener.moreCertificates, added];
      account.elbv2.listeners.set(listener.arn, { ...listener, moreCertificates });
    }
    return { Certificates: { member: [{ CertificateArn: added, IsDefault: 'false' }] } };
  },

  RemoveListenerCertificates(account, params) {
    const listener = listenerOf(account, params.ListenerArn);
    const removed = oneCertificate(params);
    if (removed === listener.certificate && !listener.moreCertificates.includes(removed)) {
      throw new AwsError('OperationNotPermitted', 'The default certificate cannot be removed');
    }
    const moreCertificates = listener.moreCertificates.filter((arn) => arn !== removed);
    account.elbv2.listeners.set(listener.arn, { ...listener, moreCertificates });
    return {};
  },

  DescribeListenerCertificates(account, params) {
    const { certificate, moreCertificates } = listenerOf(account, params.ListenerArn);
    const all = [
      ...(certificate ? [{ CertificateArn: certificate, IsDefault: 'true' }] : []),
      ...moreCertificates.map((CertificateArn) => ({ CertificateArn, IsDefault: 'false' })),
    ];
    return page('Certificates', all, params, (entry) => entry);
  },
};

/** The listener with the request laid over it. One that is not TLS loses all that TLS needs. */
function edited(params: Params, before: Listener): Listener {
  const { Port: port = before.port, Protocol: protocol = before.protocol, SslPolicy } = params;
  if (!port || !protocol) throw invalid('A listener needs a port and a protocol');
  const [action = {}] = structures(params, 'DefaultActions.member');
  const targetGroupArn =
    action.TargetGroupArn ??
    action['ForwardConfig.TargetGroups.member.1.TargetGroupArn'] ??
    before.targetGroupArn;
  const plain = {
    arn: before.arn,
    balancerArn: before.balancerArn,
    port,
    protocol,
    targetGroupArn,
  };
  const hasCertificate = structures(params, 'Certificates.member').length > 0;
  const alpn = strings(params, 'AlpnPolicy.member');
  if (protocol !== 'TLS') {
    if (!hasCertificate && !SslPolicy && alpn.length === 0)
      return { ...plain, moreCertificates: [] };
    throw invalid(`${protocol} listeners take no certificate, SSL policy or ALPN policy`);
  }

  const certificate = hasCertificate ? oneCertificate(params) : before.certificate;
  if (!certificate) throw invalid('A certificate must be specified for TLS listeners');
  requireCertificate(certificate);
  const sslPolicy = SslPolicy ?? before.sslPolicy ?? DEFAULT_TLS_POLICY;
  if (!NETWORK_TLS_POLICIES.has(sslPolicy)) {
    throw new AwsError('SSLPolicyNotFound', `SSL policy '${sslPolicy}' not found`);
  }
  if (alpn.length > 1) throw invalid('Only one ALPN policy can be specified');
  const alpnPolicy = alpn[0] ?? before.alpnPolicy;
  if (alpnPolicy !== undefined && !ALPN_POLICIES.includes(alpnPolicy)) {
    throw new AwsError('ALPNPolicyNotFound', `ALPN policy '${alpnPolicy}' not found`);
  }
  return { ...before, ...plain, certificate, sslPolicy, alpnPolicy };
}

function store(account: Account, listener: Listener): void {
  const balancer = balancerOf(account, listener.balancerArn);
  const others = listenersOf(account, balancer).filter(({ arn }) => arn !== listener.arn);
  if (others.some(({ port }) => port === listener.port)) throw duplicate();
  const allowed = FORWARDS_TO[listener.protocol];
  if (!allowed) {
    throw new AwsError('UnsupportedProtocol', `An NLB cannot listen for ${listener.protocol}`);
  }
  requireFamilies(balancer, [listener]);
  const group = targetGroupOf(account, listener.targetGroupArn);
  if (!allowed.includes(group.protocol)) {
    const message = `A ${listener.protocol} listener cannot forward to a ${group.protocol} target group`;
    throw new AwsError('IncompatibleProtocols', message);
  }
  if (group.vpcId !== balancer.vpcId)
    throw invalidConfiguration('The target group is of another VPC');
  const user = userOf(account, group);
  if (user && user !== balancer) {
    const message = `Target group '${group.arn}' cannot be associated with more than one load balancer`;
    throw new AwsError('TargetGroupAssociationLimit', message);
  }
  if (!user) {
    requireTargetQuotas(account, balancer, groupsOf(account, [...others, listener]));
    // Health checks begin only now.
    for (const target of group.targets) target.initial = begin(account.settings.targetInitialMs);
  }
  account.elbv2.listeners.set(listener.arn, listener);
}

function oneCertificate(params: Params): string {
  const [first, ...more] = structures(params, 'Certificates.member');
  if (first?.CertificateArn && !first.IsDefault && more.length === 0) return first.CertificateArn;
  throw invalid('Exactly one certificate must be specified, without IsDefault');
}

function duplicate(): AwsError {
  return new AwsError('DuplicateListener', 'A listener already exists on this port');
}

function describe(listener: Listener): Xml {
  const { certificate, alpnPolicy, targetGroupArn: TargetGroupArn } = listener;
  const ForwardConfig = { TargetGroups: { member: [{ TargetGroupArn }] } };
  return {
    ListenerArn: listener.arn,
    LoadBalancerArn: listener.balancerArn,
    Port: listener.port,
    Protocol: listener.protocol,
    Certificates: certificate && { member: [{ CertificateArn: certificate }] },
    SslPolicy: listener.sslPolicy,
    AlpnPolicy: alpnPolicy && { member: [alpnPolicy] },
    DefaultActions: { member: [{ Type: 'forward', TargetGroupArn, ForwardConfig }] },
  };
}
