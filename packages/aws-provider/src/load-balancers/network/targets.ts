import {
  DescribeTargetHealthCommand,
  type TargetGroup,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { backendIds, type Roster, REGISTRATION_MAX_AGE_MS } from '../backends.js';
import { syncMembers } from '../members.js';
import type { Sync } from '../sync.js';
import { targetsStep } from './diff.js';

/** The state of each member of a target group, such as `healthy`. */
export type Targets = ReadonlyMap<string, string | undefined>;

const MOST_IN_REQUEST = 100;

/** A target that is draining is on its way out, and counts as gone. */
export async function readTargets(
  { cloud, signal }: Sync,
  { TargetGroupArn, Port }: TargetGroup,
): Promise<Targets> {
  const command = new DescribeTargetHealthCommand({ TargetGroupArn });
  const { TargetHealthDescriptions = [] } = await cloud.clients.elbv2.send(command, signal);
  return new Map(
    TargetHealthDescriptions.filter(({ TargetHealth }) => TargetHealth?.State !== 'draining').map(
      ({ Target, TargetHealth }) => {
        const { Id = '', Port: port = Port } = Target ?? {};
        return [port === Port ? Id : `${Id}:${port ?? ''}`, TargetHealth?.State];
      },
    ),
  );
}

export async function syncTargets(
  sync: Sync,
  group: TargetGroup,
  targets: Targets,
  backends: Roster,
): Promise<void> {
  // An instance that is stopped or unknown may stay in a target group, but cannot join one.
  const ids = backendIds(backends);
  const joining = ids.filter((id) => !targets.has(id));
  const found = await sync.store.byIds(joining, () => REGISTRATION_MAX_AGE_MS, sync.signal);
  const wanted = ids.filter((id) => targets.has(id) || found.get(id)?.state === 'running');
  const pool = {
    id: group.TargetGroupArn ?? '',
    members: [...targets.keys()],
    mostInRequest: MOST_IN_REQUEST,
    step: targetsStep.bind(undefined, group),
  };
  await syncMembers(sync, pool, wanted, backends);
}
