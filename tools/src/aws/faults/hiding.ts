import { AwsError, editReply, type Layer, textOf } from '../protocol.js';

/** How long a resource stays hidden: until the first of these runs out, or else until undone. */
export interface HideOptions {
  readonly ms?: number;
  /** The number of calls that it is kept from. */
  readonly calls?: number;
}

const KINDS = [
  {
    idPattern: /^i-/,
    createdBy: 'RunInstances',
    listedBy: 'DescribeInstances',
    idElement: 'instanceId',
    notFound: 'InvalidInstanceID.NotFound',
  },
  {
    idPattern: /^sg-/,
    createdBy: 'CreateSecurityGroup',
    listedBy: 'DescribeSecurityGroups',
    idElement: 'groupId',
    notFound: 'InvalidGroup.NotFound',
  },
  {
    idPattern: /^vol-/,
    createdBy: 'CreateVolume',
    listedBy: 'DescribeVolumes',
    idElement: 'volumeId',
    notFound: 'InvalidVolume.NotFound',
  },
  {
    idPattern: /:targetgroup\//,
    createdBy: 'CreateTargetGroup',
    listedBy: 'DescribeTargetGroups',
    idElement: 'TargetGroupArn',
    notFound: 'TargetGroupNotFound',
  },
  {
    idPattern: /^[a-z0-9-]+$/i,
    createdBy: 'CreateLoadBalancer',
    listedBy: 'DescribeLoadBalancers',
    idElement: 'LoadBalancerName',
    notFound: 'LoadBalancerNotFound',
  },
];

/** Leaves the resource out of lists, and refuses the calls that name it outside a filter. */
export function hiding(id: string, { ms = Infinity, calls = Infinity }: HideOptions): Layer {
  const hidden = KINDS.find(({ idPattern }) => idPattern.test(id));
  if (!hidden) throw new Error(`cannot hide "${id}": unknown kind of resource`);
  const until = Date.now() + ms;
  let callsLeft = calls;

  return async (request, next) => {
    if (callsLeft <= 0 || Date.now() >= until || request.action === hidden.createdBy) {
      return next(request);
    }
    const params = Object.entries(request.params);
    if (params.some(([key, value]) => value === id && !key.startsWith('Filter.'))) {
      callsLeft--;
      throw new AwsError(hidden.notFound, `The ID '${id}' does not exist`);
    }
    const reply = await next(request);
    if (request.action !== hidden.listedBy || !reply.body.includes(id)) return reply;
    callsLeft--;
    return editReply(reply, hidden.idElement, (_, value) => value !== id);
  };
}

/** Reports the ID of each resource that could be hidden, as it is created. */
export function onCreated(report: (id: string) => void): Layer {
  return async (request, next) => {
    const reply = await next(request);
    const created = KINDS.find(({ createdBy }) => createdBy === request.action);
    const id = created && (textOf(reply, created.idElement) ?? request.params[created.idElement]);
    if (id && reply.status === 200) report(id);
    return reply;
  };
}
