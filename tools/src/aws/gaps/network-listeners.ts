import { isDeepStrictEqual } from 'node:util';
import {
  afterSuccess,
  AwsError,
  type AwsReply,
  editReply,
  elbReply,
  type Layer,
  onActions,
  type Params,
  succeeded,
  textOf,
} from '../protocol.js';

const CERTIFICATE = 'Certificates.member.1.CertificateArn';
const TARGET_GROUP = 'DefaultActions.member.1.TargetGroupArn';
const DEFAULT_TLS_POLICY = 'ELBSecurityPolicy-2016-08';

/** Moto cannot modify a network listener, nor tell which load balancer uses a target group now. */
export function networkListeners(): Layer {
  /** By ARN: the parameters of the create, with those of later modifications laid over them. */
  const listeners = new Map<string, Params>();

  function restore(reply: AwsReply): AwsReply {
    return editReply(reply, 'ListenerArn', (listener, arn) => {
      const { Protocol, SslPolicy, [CERTIFICATE]: CertificateArn } = listeners.get(arn) ?? {};
      const secure = isSecure(Protocol);
      listener.Protocol = Protocol;
      listener.SslPolicy = secure ? (SslPolicy ?? DEFAULT_TLS_POLICY) : undefined;
      listener.Certificates = secure ? { member: [{ CertificateArn }] } : undefined;
    });
  }

  /** One field of each listener whose other field has this value. */
  function select(field: string, where: string, value: string): string[] {
    const matches = [...listeners.values()].filter((listener) => listener[where] === value);
    return [...new Set(matches.flatMap((listener) => listener[field] ?? []))];
  }

  return onActions('elbv2', {
    async CreateListener(request, next) {
      const { params } = request;
      checkTls(params, params);
      for (const [arn, other] of listeners) {
        if (other.LoadBalancerArn !== params.LoadBalancerArn || other.Port !== params.Port)
          continue;
        if (!isDeepStrictEqual(other, params)) {
          throw new AwsError('DuplicateListener', 'A listener already exists on this port');
        }
        const { Port, LoadBalancerArn } = params;
        const member = [{ ListenerArn: arn, LoadBalancerArn, Port }];
        return restore(elbReply(request.action, { Listeners: { member } }));
      }
      const reply = await next(request);
      if (succeeded(reply)) listeners.set(textOf(reply, 'ListenerArn') ?? '', params);
      return restore(reply);
    },

    async ModifyListener(request, next) {
      const { Protocol, ...understood } = request.params;
      const { ListenerArn = '' } = understood;
      const before = listeners.get(ListenerArn);
      if (!before) return next(request);
      const { SslPolicy, [CERTIFICATE]: certificate, ...plain } = before;
      const kept = isSecure(Protocol ?? before.Protocol) ? before : plain;
      const after = { ...kept, ...request.params };
      checkTls(after, request.params);
      const reply = await next({ ...request, params: understood });
      if (succeeded(reply)) listeners.set(ListenerArn, after);
      return restore(reply);
    },

    DescribeListeners: async (request, next) => restore(await next(request)),

    DeleteListener: afterSuccess((params) => listeners.delete(params.ListenerArn ?? '')),

    DeleteLoadBalancer: afterSuccess(({ LoadBalancerArn }) => {
      for (const [arn, listener] of listeners) {
        if (listener.LoadBalancerArn === LoadBalancerArn) listeners.delete(arn);
      }
    }),

    async DescribeTargetGroups(request, next) {
      const { LoadBalancerArn, ...rest } = request.params;
      const params: Record<string, string> = rest;
      if (LoadBalancerArn) {
        const used = select(TARGET_GROUP, 'LoadBalancerArn', LoadBalancerArn);
        if (used.length === 0) return elbReply(request.action, { TargetGroups: '' });
        used.forEach((arn, index) => (params[`TargetGroupArns.member.${index + 1}`] = arn));
      }
      return editReply(await next({ ...request, params }), 'TargetGroupArn', (group, arn) => {
        group.LoadBalancerArns = { member: select('LoadBalancerArn', TARGET_GROUP, arn) };
      });
    },
  });
}

function isSecure(protocol: string | undefined): boolean {
  return protocol === 'TLS' || protocol === 'HTTPS';
}

function checkTls(listener: Params, request: Params): void {
  const { Protocol = '' } = listener;
  if (isSecure(Protocol) && !listener[CERTIFICATE]) {
    throw new AwsError(
      'ValidationError',
      `A certificate must be specified for ${Protocol} listeners`,
    );
  }
  if (!isSecure(Protocol) && (request[CERTIFICATE] ?? request.SslPolicy)) {
    throw new AwsError(
      'ValidationError',
      `${Protocol} listeners take no certificate or SSL policy`,
    );
  }
}
