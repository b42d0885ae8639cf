import { isDeleting } from '@outtree/controller-framework';
import { isPodFinished, isPodReady, type PodView } from '../../../views/pods.js';
import type { Fleet, Site } from './fleet.js';

interface Plan {
  /** The nodes that get a new pod. */
  readonly create: readonly string[];
  readonly remove: readonly PodView[];
  /** Finished pods, deleted to make room for their successors. */
  readonly replace: readonly PodView[];
}

/** Gives every node the pods that it should have, and only then takes a rollout further. */
export function planPods(fleet: Fleet, isBackingOff: (failed: PodView) => boolean): Plan {
  const perSite = fleet.sites.map((site) => upkeep(fleet, site, isBackingOff));
  const create = perSite.flatMap((each) => each.create ?? []);
  const remove = perSite.flatMap((each) => each.remove ?? []);
  const replace = perSite.flatMap((each) => each.replace ?? []);
  const plan = { create, remove, replace };
  const isBusy = create.length + remove.length + replace.length > 0;
  if (isBusy || fleet.set.spec.updateStrategy?.type === 'OnDelete') return plan;
  return { ...plan, ...(fleet.maxSurge > 0 ? surge(fleet) : replaceInPlace(fleet)) };
}

/** Says why each pod that `planPods` takes away has to go. */
export function removalReasons({ sites, isUpdated }: Fleet): (pod: PodView) => string {
  const unfit = sites.filter(({ fit }) => fit === 'leave' || fit === 'no-such-node');
  const misplaced = new Set(unfit.flatMap(({ pods }) => pods));
  return (pod) => {
    if (misplaced.has(pod)) return 'NodeUnfit';
    if (isPodFinished(pod)) return 'PodEnded';
    return isUpdated(pod) ? 'DuplicatePod' : 'PodOutdated';
  };
}

function upkeep(
  fleet: Fleet,
  site: Site,
  isBackingOff: (failed: PodView) => boolean,
): Partial<Plan> {
  const { node, fit, pods } = site;
  const live = pods.filter((pod) => !isDeleting(pod));
  // Pods that are bound to a missing node are for the pod garbage collector.
  if (fit === 'no-such-node') return { remove: live.filter(({ spec }) => !spec.nodeName) };
  if (fit === 'leave') return { remove: live };

  const running = live.filter((pod) => !isPodFinished(pod));
  const replace = live.filter((pod) => isPodFinished(pod) && !isBackingOff(pod));
  // Without surge, even a terminating pod keeps its successor out.
  const isVacant = (fleet.maxSurge > 0 ? live : pods).length === 0;
  if (isVacant) return { create: fit === 'run' ? [node] : [] };
  if (fleet.maxSurge === 0) return { replace, remove: running.slice(1) };

  const [updated, ...extraUpdated] = running.filter(fleet.isUpdated);
  const [old, ...extraOld] = running.filter((pod) => !fleet.isUpdated(pod));
  const isRelieved = old && updated && (!isPodReady(old) || fleet.isAvailable(updated));
  return { replace, remove: [...extraUpdated, ...extraOld, ...(isRelieved ? [old] : [])] };
}

/** A site during a rollout. One with several pods of an age has neither, and is `crowded`. */
interface Pair extends Pick<Site, 'node' | 'fit'> {
  readonly old?: PodView;
  readonly updated?: PodView;
  readonly crowded?: boolean;
}

function pairsOf({ sites, isUpdated }: Fleet): Pair[] {
  return sites.map(({ node, fit, pods }) => {
    const live = pods.filter((pod) => !isDeleting(pod));
    const [updated, old] = [live.filter(isUpdated), live.filter((pod) => !isUpdated(pod))];
    if (updated.length > 1 || old.length > 1) return { node, fit, crowded: true };
    return { node, fit, old: old[0], updated: updated[0] };
  });
}

/** Deletes the old pods that are down anyway, and as many others as `maxUnavailable` allows. */
function replaceInPlace(fleet: Fleet): Pick<Plan, 'remove'> {
  const { isAvailable, maxUnavailable } = fleet;
  const pairs = pairsOf(fleet);
  const alone = pairs.flatMap(({ old, updated }) => (old && updated ? [] : (old ?? updated ?? [])));
  const unavailable = pairs.length - alone.filter(isAvailable).length;
  const old = alone.filter((pod) => !fleet.isUpdated(pod));
  const spared = old.filter(isAvailable).slice(0, Math.max(maxUnavailable - unavailable, 0));
  return { remove: [...old.filter((pod) => !isAvailable(pod)), ...spared] };
}

/** Starts a new pod beside each old one that is down, and beside as many others as `maxSurge` allows. */
function surge(fleet: Fleet): Pick<Plan, 'create' | 'remove'> {
  const { isAvailable, maxSurge, desired } = fleet;
  const pairs = pairsOf(fleet);
  const surging = pairs.filter(
    ({ old, updated, crowded }) => crowded ?? (old && updated && !isAvailable(updated)),
  );
  const waiting = pairs.flatMap(({ node, fit, old, updated }) =>
    // Stryker disable next-line ArrayDeclaration: an entry without a fit is neither due nor stranded
    old && !updated ? [{ node, fit, old, up: isAvailable(old) }] : [],
  );
  const due = waiting.filter(({ fit }) => fit === 'run');
  const create = [
    ...due.filter(({ up }) => !up),
    ...due.filter(({ up }) => up).slice(0, Math.max(maxSurge - surging.length, 0)),
  ];
  // Where no successor may start, an available pod goes only while enough others are.
  const available = pairs.flatMap(({ old, updated }) => old ?? updated ?? []).filter(isAvailable);
  const stranded = waiting.filter(({ fit }) => fit === 'stay');
  const remove = [
    ...stranded.filter(({ up }) => !up),
    ...stranded.filter(({ up }) => up).slice(0, Math.max(available.length - desired, 0)),
  ];
  return { create: create.map(({ node }) => node), remove: remove.map(({ old }) => old) };
}
