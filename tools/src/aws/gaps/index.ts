import type { Layer } from '../protocol.js';
import type { Account } from './account.js';
import { initialAttributes } from './attributes.js';
import { classicLoadBalancers } from './classic-load-balancers.js';
import { noteEc2Facts } from './ec2-facts.js';
import { ec2Requests } from './ec2-requests.js';
import { elbv2 } from './elbv2/index.js';
import { groupDependencies } from './group-dependencies.js';
import { groupRules } from './group-rules.js';
import { instances } from './instances.js';
import { subnets } from './subnets.js';
import { elbTagRules, noteTags } from './tags.js';
import { volumes } from './volumes.js';

/** The layers that make moto answer as AWS does. They hold state, so make new ones on a reset. */
export function closeGaps(account: Account, lag: Layer): Layer[] {
  return [
    ec2Requests,
    oneMutationAtATime(),
    // What it keeps of the past must not change while it reads.
    lag,
    elbTagRules(account.tags),
    ...noteTags(account.tags),
    noteEc2Facts(account.ec2),
    ...groupDependencies(account),
    groupRules(account),
    instances(account),
    subnets,
    volumes(account),
    ...classicLoadBalancers(account),
    initialAttributes,
    elbv2(account),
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
