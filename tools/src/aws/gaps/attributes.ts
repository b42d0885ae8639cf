import { type Layer, onActions, succeeded } from '../protocol.js';

/** Puts `element` first in `parent`, unless the reply has it. */
function supply(parent: string, present: RegExp, element: string): Layer {
  return async (request, next) => {
    const reply = await next(request);
    if (!succeeded(reply) || present.test(reply.body)) return reply;
    return { ...reply, body: reply.body.replace(parent, parent + element) };
  };
}

/** AWS reports these from the start, and moto only after a first modification. */
export const initialAttributes: Layer[] = [
  onActions('elb', {
    DescribeLoadBalancerAttributes: supply(
      '<ConnectionDraining>',
      /<Timeout>/,
      '<Timeout>300</Timeout>',
    ),
  }),
  onActions('elbv2', {
    DescribeLoadBalancerAttributes: supply(
      '<Attributes>',
      /access_logs\.s3\.enabled/,
      '<member><Key>access_logs.s3.enabled</Key><Value>false</Value></member>',
    ),
  }),
];
