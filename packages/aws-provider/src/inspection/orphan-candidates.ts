// Pure: which load balancers and target groups may be orphans, and what their tags then prove.

import type { LoadBalancerDescription } from '@aws-sdk/client-elastic-load-balancing';
import type { LoadBalancer, TargetGroup } from '@aws-sdk/client-elastic-load-balancing-v2';
import type { CloudService } from '@outtree/cloud-provider-api';
import { deleteClassicStep, deleteNetworkStep } from '../load-balancers/existing.js';
import type { Group } from '../load-balancers/groups/rules.js';
import { CLASSIC_GROUP_PREFIX, qualifiedName } from '../load-balancers/model/names.js';
import type { Step } from '../load-balancers/sync.js';
import { isUnusedTargetGroup, lacksService } from './orphan-evidence.js';

interface Listed {
  readonly classic: readonly LoadBalancerDescription[];
  readonly network: readonly LoadBalancer[];
  readonly groups: readonly Group[];
}

interface Candidate {
  /** What its tags are read by. */
  readonly key: string | undefined;
  readonly step: Step;
  /** The security group that is named after it. */
  readonly witness: Group | undefined;
}

export function candidateBalancers(
  { classic, network, groups }: Listed,
  vpcId: string | undefined,
  liveNames: ReadonlySet<string>,
): Candidate[] {
  return [
    ...classic
      .filter(({ VPCId }) => VPCId === vpcId)
      .map((found) => ({ key: found.LoadBalancerName, step: deleteClassicStep(found) })),
    ...network
      .filter(({ VpcId, Type }) => VpcId === vpcId && Type === 'network')
      .map((found) => ({ key: found.LoadBalancerArn, step: deleteNetworkStep(found) })),
  ]
    .filter(({ step }) => lacksService(step.name, liveNames))
    .map(({ key, step }) => ({
      key,
      step,
      witness: groups.find(({ name }) => name === CLASSIC_GROUP_PREFIX + step.name),
    }));
}

export function candidateTargetGroups(
  groups: readonly TargetGroup[],
  vpcId: string | undefined,
  orphanedNames: readonly string[],
): TargetGroup[] {
  return groups.filter(
    (group) => group.VpcId === vpcId && isUnusedTargetGroup(group, orphanedNames),
  );
}

/** A Service that was recreated under its old name takes over its old target groups. */
export function goneAmong(
  services: readonly CloudService[],
): (name: string | undefined) => boolean {
  const live = new Set(services.map(({ metadata }) => qualifiedName(metadata)));
  return (name) => !!name && !live.has(name);
}
