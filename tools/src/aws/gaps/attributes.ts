import { type Layer, onActions } from '../protocol.js';

/** AWS reports the draining timeout from the start, and moto only after a first modification. */
export const initialAttributes: Layer = onActions('elb', {
  async DescribeLoadBalancerAttributes(request, next) {
    const reply = await next(request);
    if (reply.body.includes('<Timeout>')) return reply;
    const body = reply.body.replace('<ConnectionDraining>', '$&<Timeout>300</Timeout>');
    return { ...reply, body };
  },
});
