import { CloudError, type CloudService, InvalidRequestError } from '@outtree/cloud-provider-api';
import { convergeKind } from './converge-kind.js';
import { type Existing, findExisting } from './existing.js';
import type { Converged, Goal } from './goal.js';
import { ServiceAnnotations } from './model/annotations.js';
import { isInternalToUpstream } from './model/common.js';
import { buildModel, type Model } from './model/model.js';
import { replace, sweepReplacement } from './replace.js';
import { fixedMismatches } from './replacement.js';
import { withoutNewTls } from './tls-adoption.js';
import type { Sync } from './sync.js';

/**
 * Makes, replaces or changes the Service's load balancer. None is made while a setting is invalid,
 * since that setting may be what guards it.
 */
export async function converge(
  sync: Sync,
  service: CloudService,
  goal: Goal<Model>,
): Promise<Converged> {
  const { model, backendsOnly } = goal;
  const { history } = sync;
  // Asked for together, so that other Services can share them. A part that needs one fails alone.
  for (const list of [sync.read(sync.account.groups), sync.read(sync.account.subnets)])
    list.catch(() => undefined);
  const existing = await findExisting(sync, model);
  const exists = (existing.classic ?? existing.network) !== undefined;
  if (!exists && backendsOnly) throw new CloudError(`load balancer ${model.name} does not exist`);
  // A restart may have come between the two halves of a replacement.
  history.awaitsSuccessor = !exists && (history.awaitsSuccessor || model.allowReplacement);
  if (!exists && model.faults.length > 0) return {};

  const mismatches = backendsOnly ? [] : fixedMismatches(model, existing);
  if (mismatches.length > 0 && mayReplace(sync, service, model, existing)) {
    const successor = await sync.part(() => replace(sync, service, goal));
    if (successor || history.awaitsSuccessor) return successor ?? {};
    for (const { reason, fact } of mismatches)
      if (reason === 'SchemeNotChanged') sync.cannotApply(reason, `${fact}, until it is replaced`);
  } else {
    for (const { reason, message } of mismatches) {
      if (reason === 'TypeNotChanged') sync.failures.push(new InvalidRequestError(message));
      else sync.cannotApply(reason, message);
    }
    if (!backendsOnly) await sync.part(() => sweepReplacement(sync, service, model, existing));
  }

  const kind = existing.classic ? 'classic' : existing.network ? 'network' : model.kind;
  if (kind === model.kind) {
    const adopted = await withoutNewTls(sync, service, model, existing);
    return convergeKind(sync, { ...goal, model: adopted }, existing);
  }
  // The settings are meant for the other kind, and could harm this one.
  const asItIs = buildModel(service, sync.cloud, kind);
  return convergeKind(sync, { ...goal, model: asItIs, backendsOnly: true }, existing);
}

function mayReplace(sync: Sync, service: CloudService, model: Model, existing: Existing): boolean {
  if (!model.allowReplacement || model.faults.length > 0) return false;
  const internal = isInternalToUpstream(new ServiceAnnotations(service));
  const isForSchemeAlone = fixedMismatches({ ...model, internal }, existing).length === 0;
  return !(isForSchemeAlone && sync.holdsBack('scheme', true));
}
