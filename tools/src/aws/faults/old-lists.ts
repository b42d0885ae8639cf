// Answers a describe from a whole list that was read earlier, which moto cannot do.
import {
  AwsError,
  type AwsReply,
  type AwsRequest,
  editReply,
  members,
  strings,
  structures,
  type Xml,
} from '../protocol.js';

/** For each list: the child that identifies a member, the parameter that names some, and the error. */
const LISTS: Readonly<Record<string, readonly [string, string, string]>> = {
  DescribeLoadBalancers: ['LoadBalancerName', 'LoadBalancerNames.member', 'LoadBalancerNotFound'],
  DescribeRouteTables: ['routeTableId', 'RouteTableId', 'InvalidRouteTableID.NotFound'],
  DescribeSecurityGroups: ['groupId', 'GroupId', 'InvalidGroup.NotFound'],
};

const FILTERS: Readonly<Record<string, (item: Xml) => unknown[]>> = {
  'association.main': (item) => members(item, 'associationSet').map(({ main }) => main),
  'association.subnet-id': (item) => members(item, 'associationSet').map((each) => each.subnetId),
  'group-id': (item) => [item.groupId],
  'group-name': (item) => [item.groupName],
  'ip-permission.group-id': (item) =>
    members(item, 'ipPermissions')
      .flatMap((permission) => members(permission, 'groups'))
      .map(({ groupId }) => groupId),
  'route-table-id': (item) => [item.routeTableId],
  'tag-key': (item) => members(item, 'tagSet').map(({ key }) => key),
  'vpc-id': (item) => [item.vpcId],
};

export function selectFromList(all: AwsReply, { action, params }: AwsRequest): AwsReply {
  const [key = '', parameter = '', notFound = ''] = LISTS[action] ?? [];
  const named = strings(params, parameter);
  const missing = new Set(named);
  const reply = editReply(all, key, (item, id) => {
    missing.delete(id);
    return (
      (named.length === 0 || named.includes(id)) &&
      structures(params, 'Filter').every((filter) =>
        strings(filter, 'Value').some((value) => valuesOf(item, filter.Name).includes(value)),
      )
    );
  });
  if (missing.size > 0) throw new AwsError(notFound, `'${[...missing].join()}' does not exist`);
  return reply;
}

function valuesOf(item: Xml, filter = ''): unknown[] {
  if (filter.startsWith('tag:')) {
    return members(item, 'tagSet').flatMap(({ key, value }) =>
      key === filter.slice('tag:'.length) ? [value] : [],
    );
  }
  const values = FILTERS[filter];
  if (!values) throw new Error(`the proxy cannot apply the filter ${filter} to a lagging read`);
  return values(item);
}
