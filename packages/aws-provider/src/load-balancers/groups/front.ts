import type { CommonModel } from '../model/common.js';
import type { GroupName } from '../model/names.js';
import type { Sync } from '../sync.js';
import { deleteUnusedGroups } from './attachment.js';
import { closePorts, ensureOwnGroup, type Opening } from './own-group.js';
import type { Group } from './rules.js';

/** The security groups in front of a load balancer, once its own has been opened. */
export interface Front extends Opening {
  /** All that were made for the Service. */
  readonly own: readonly Group[];
  /** The one of them that it should have. */
  readonly ownGroup?: Group;
  /** Whether `ownGroup`, if it needs one, has all its rules. */
  readonly isOpen: boolean;
  readonly wanted: readonly string[];
  /** Whether it may be given the `wanted` groups. */
  readonly mayChange: boolean;
}

interface Request extends Opening {
  readonly own: readonly Group[];
  readonly found: Group | undefined;
  /** Given if it should have a group of its own. */
  readonly naming: GroupName | undefined;
  readonly others: readonly string[];
  readonly mayChange: boolean;
}

export async function openFront(sync: Sync, model: CommonModel, request: Request): Promise<Front> {
  const { own, found, naming, others, mayChange, sources, lingering } = request;
  const opened =
    naming && (await sync.part(() => ensureOwnGroup(sync, model, naming, found, request)));
  const ownGroup = naming && (opened ?? found);
  const isOpen = !naming || opened !== undefined;
  return {
    own: opened && !found ? [...own, opened] : own,
    ownGroup,
    isOpen,
    wanted: [...new Set([...(ownGroup ? [ownGroup.id] : []), ...others])],
    mayChange: mayChange && isOpen,
    sources,
    lingering,
  };
}

interface Outcome {
  /** The ports that it listens on now. */
  readonly ports: readonly (number | undefined)[];
  /** Absent if they are not known. */
  readonly attached: readonly string[] | undefined;
}

/** Closes the ports that have gone, and deletes the Service's groups that it no longer has. */
export async function tidyFront(
  sync: Sync,
  model: CommonModel,
  front: Front,
  { ports, attached }: Outcome,
): Promise<void> {
  if (sync.isRehearsal || !front.isOpen) return;
  const lingering = front.lingering.filter((port) => ports.includes(port));
  await sync.part(() => closePorts(sync, model, front.ownGroup, { ...front, lingering }));
  if (!attached) return;
  const keep = [...attached, ...front.wanted];
  for (const obstacle of await deleteUnusedGroups(sync, [model.name], front.own, keep))
    sync.cannotApply('CleanupPending', obstacle);
}
