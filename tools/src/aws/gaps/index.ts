import type { Layer } from '../protocol.js';
import type { Account } from './account.js';
import { initialAttributes } from './attributes.js';
import { classicLoadBalancers } from './classic-load-balancers.js';
import { ec2Requests } from './ec2-requests.js';
import { groupDependencies } from './group-dependencies.js';
import { groupRules } from './group-rules.js';
import { instances } from './instances.js';
import { networkListeners } from './network-listeners.js';
import { networkLoadBalancers } from './network-load-balancers.js';
import { subnets } from './subnets.js';
import { volumes } from './volumes.js';

/** The layers that make moto answer as AWS does. They hold state, so make new ones on a reset. */
export function closeGaps(account: Account): Layer[] {
  return [
    ec2Requests,
    oneMutationAtATime(),
    ...groupDependencies(account),
    groupRules(account),
    instances(account),
    subnets,
    volumes(account),
    ...classicLoadBalancers(account),
    networkLoadBalancers(),
    networkListeners(),
    ...initialAttributes,
  ];
}

/** The layers check and then act, which must look atomic to callers. */
function oneMutationAtATime(): Layer {
  let last: Promise<unknown> = Promise.resolve();
  return (request, next) => {
    if (!request.mutating) return next(request);
    const reply = last.then(() => next(request));
    last = reply.catch(() => undefined);
    return reply;
  };
}
