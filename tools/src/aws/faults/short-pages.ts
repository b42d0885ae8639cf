import { randomUUID } from 'node:crypto';
import {
  type AwsReply,
  type AwsRequest,
  editReply,
  elementsWith,
  type Layer,
  succeeded,
} from '../protocol.js';

/** The lists that come in pages, and the child by which each knows its members. */
const LISTS: Readonly<Record<string, string>> = {
  'ec2:DescribeInstances': 'reservationId',
  'ec2:DescribeNetworkInterfaces': 'networkInterfaceId',
  'ec2:DescribeRouteTables': 'routeTableId',
  'ec2:DescribeSecurityGroups': 'groupId',
  'ec2:DescribeSubnets': 'subnetId',
  'ec2:DescribeVolumes': 'volumeId',
  'elb:DescribeLoadBalancers': 'LoadBalancerName',
  'elbv2:DescribeListenerCertificates': 'CertificateArn',
  'elbv2:DescribeListeners': 'ListenerArn',
  'elbv2:DescribeLoadBalancers': 'LoadBalancerArn',
  'elbv2:DescribeTargetGroups': 'TargetGroupArn',
};

/** Cuts each list into an empty page, and then pages of one member. */
export function shortPages(): Layer {
  const cursors = new Map<string, { whole: AwsReply; count: number; index: number }>();

  return async (request, next) => {
    const { service, action, params } = request;
    const key = LISTS[`${service}:${action}`];
    if (!key || namesResources(request)) return next(request);
    const { NextToken, Marker, MaxResults, PageSize, ...unpaged } = params;
    let cursor = cursors.get(NextToken ?? Marker ?? '');
    if (!cursor) {
      const whole = await next({ ...request, params: unpaged });
      if (!succeeded(whole)) return whole;
      cursor = { whole, count: elementsWith(whole, key).length, index: -1 };
    }
    const { whole, count, index } = cursor;
    let seen = 0;
    const page = editReply(whole, key, () => seen++ === index);
    if (index + 1 >= count) return page;
    const token = randomUUID();
    cursors.set(token, { whole, count, index: index + 1 });
    const [element, end] =
      service === 'ec2'
        ? ['nextToken', `</${action}Response>`]
        : ['NextMarker', `</${action}Result>`];
    return { ...page, body: page.body.replace(end, `<${element}>${token}</${element}>${end}`) };
  };
}

/** Such a request gets all that it names at once. */
function namesResources({ params }: AwsRequest): boolean {
  return Object.keys(params).some((key) => /^\w+(\.member)?\.1$/.test(key));
}
