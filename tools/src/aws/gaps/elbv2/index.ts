import { type AwsReply, type AwsRequest, elbReply, type Layer } from '../../protocol.js';
import { isOver } from '../../settings.js';
import type { Account } from '../account.js';
import { attributeActions } from './attributes.js';
import { listenerActions } from './listeners.js';
import { loadBalancerActions } from './load-balancers.js';
import type { Actions } from './state.js';
import { tagActions } from './tags.js';
import { targetGroupActions } from './target-groups.js';
import { targetActions } from './targets.js';

const ACTIONS: Actions = {
  ...loadBalancerActions,
  ...listenerActions,
  ...targetGroupActions,
  ...targetActions,
  ...attributeActions,
  ...tagActions,
};

/** Serves ELBv2 in moto's place, whose NLBs differ from AWS's in nearly every call. */
export function elbv2(account: Account): Layer {
  return async (request, next) =>
    request.service === 'elbv2' ? answerElbv2(account, request) : next(request);
}

export function answerElbv2(account: Account, { action, params }: AwsRequest): AwsReply {
  const act = ACTIONS[action];
  if (!act) throw new Error(`the proxy has no ELBv2 action ${action}`);
  endPhases(account);
  return elbReply(action, act(account, params));
}

function endPhases({ elbv2: state, settings }: Account): void {
  for (const balancer of state.balancers.values()) {
    const { provisioning } = balancer;
    if (provisioning && isOver(provisioning, settings.provisioningMs)) delete balancer.provisioning;
  }
  for (const [address, phase] of state.releasing) {
    if (isOver(phase, settings.addressHeldMs)) state.releasing.delete(address);
  }
  for (const group of state.targetGroups.values()) {
    group.targets = group.targets.filter(
      ({ draining }) => !draining || !isOver(draining, settings.targetDrainingMs),
    );
    for (const target of group.targets) {
      if (target.initial && isOver(target.initial, settings.targetInitialMs)) delete target.initial;
    }
  }
}
