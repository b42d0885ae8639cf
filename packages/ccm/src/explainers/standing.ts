import { CHANGE_HELD_CONDITION } from '@outtree/cloud-provider-api';
import {
  defineExplainer,
  type Explainer,
  findCondition,
  type Finding,
  type Inquiry,
  type Wait,
} from '@outtree/controller-framework';
import { Service } from '@outtree/controller-framework/kinds';
import type { Cloud } from '../cloud.js';
import { classFlags, classOf } from '../controllers/services/class.js';
import { isPauseKey, pauseOf } from '../controllers/services/pause.js';
import { type Scope, scopeOf, standingOf } from '../controllers/services/standing.js';
import { APPLIED_CONDITION, PAUSED_CONDITION } from '../controllers/services/status.js';
import { capitalised, createdAt } from './words.js';

export function scopeIn({ flagsOf, shared }: Inquiry<Cloud>): Scope {
  return scopeOf(flagsOf(classFlags)['load-balancer-class'], shared.provider.loadBalancers);
}

/** Why a Service has no load balancer, or one that is paused, held or not as it asks. */
export const serviceStanding: Explainer<Cloud> = defineExplainer<Service, Cloud>(
  Service,
  (service, inquiry): Finding[] => {
    const standing = standingOf(service, scopeIn(inquiry));
    switch (standing.is) {
      case 'plain':
        return [`Its type is ${service.spec.type ?? 'ClusterIP'}, so it gets no load balancer`];
      case 'foreign':
      case 'delegated':
        return [ofAnother(service, standing.is === 'delegated')];
      case 'blocked': {
        const { problem, cause: message, remedy } = standing;
        const since = createdAt(service);
        return [{ reason: problem.reason, message, remedy: capitalised(remedy), since }];
      }
      case 'wanted':
      case 'unwanted': {
        const waits = paused(service) ?? [...held(service), ...unapplied(service)];
        const isMissing = standing.is === 'wanted' && !hasAddress(service);
        return waits.length === 0 && isMissing ? [missing(service, inquiry)] : waits;
      }
    }
  },
);

function hasAddress({ status }: Service): boolean {
  return Boolean(status.loadBalancer?.ingress?.length);
}

function sinceCondition({ status }: Service, type: string): number | undefined {
  const condition = findCondition(status.conditions, type);
  return condition && Date.parse(condition.lastTransitionTime);
}

function ofAnother(service: Service, isDelegated: boolean): Finding {
  const className = classOf(service);
  const manager = className ? `the manager of the class ${className}` : 'the manager for no class';
  const message = isDelegated
    ? 'Its annotations leave its load balancer to another controller'
    : `Its load balancer is left to ${manager}`;
  if (hasAddress(service) || service.spec.type !== 'LoadBalancer') return message;
  return {
    reason: 'OtherManager',
    message: `${message}, which has given it no address`,
    since: createdAt(service),
    remedy: isDelegated
      ? 'Install or repair that controller, or create the Service again without the annotation that asks for it'
      : `Start or repair ${manager}. If that is a ccm, ask again with --load-balancer-class=${className}`,
  };
}

function paused(service: Service): Wait[] | undefined {
  const message = pauseOf(service);
  if (!message) return undefined;
  const { namespace, name, annotations = {} } = service.metadata;
  const removals = Object.keys(annotations)
    .filter(isPauseKey)
    .map((key) => `${key}-`);
  return [
    {
      reason: 'Paused',
      message,
      since: sinceCondition(service, PAUSED_CONDITION),
      remedy: `End the pause with: kubectl annotate service ${name} -n ${namespace} ${removals.join(' ')}`,
      risk: 'All that has changed in Kubernetes is then applied, and edits that were made in the cloud may be undone',
    },
  ];
}

function held(service: Service): Wait[] {
  const condition = findCondition(service.status.conditions, CHANGE_HELD_CONDITION);
  if (!condition) return [];
  const { namespace, name } = service.metadata;
  return [
    {
      reason: 'ChangeHeld',
      message: condition.message,
      since: sinceCondition(service, CHANGE_HELD_CONDITION),
      remedy: `Mend the cause if it is a slip. If the change is right, run the command in its event: kubectl get events -n ${namespace} --field-selector=reason=ChangeHeld,involvedObject.name=${name}`,
      risk: 'A change is held because it could cut traffic, or undo what someone did on purpose',
    },
  ];
}

/** Only the manager meets the cloud's refusal of a change, so this is read from what it recorded. */
function unapplied(service: Service): Wait[] {
  const condition = findCondition(service.status.conditions, APPLIED_CONDITION);
  if (condition?.status !== 'False') return [];
  const state = hasAddress(service) ? 'is not as it asks' : 'cannot be made';
  return [
    {
      reason: condition.reason,
      message: `Its load balancer ${state}: ${condition.message}`,
      since: sinceCondition(service, APPLIED_CONDITION),
      remedy:
        'Correct what the message names, in the Service or in the cloud. The manager tries again by itself',
    },
  ];
}

function missing(service: Service, { waits: [failure], isAsked }: Inquiry<Cloud>): Wait {
  const cause = failure && !isAsked ? `: ${failure.message}` : '';
  return {
    reason: 'LoadBalancerMissing',
    message: `It has no load balancer yet${cause}`,
    since: createdAt(service),
    remedy: failure
      ? 'Correct what the failure names. The manager tries again by itself'
      : 'Check that a manager holds the Lease and runs service-lb-controller',
  };
}
