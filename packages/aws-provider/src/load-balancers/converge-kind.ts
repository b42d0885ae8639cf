import { convergeClassic } from './classic/converge.js';
import type { Existing } from './existing.js';
import type { Converged, Goal } from './goal.js';
import type { Model } from './model/model.js';
import { convergeNetwork } from './network/converge.js';
import type { Sync } from './sync.js';

/** Brings the load balancer of the model's kind in line, or makes it. */
export function convergeKind(
  sync: Sync,
  { model, ...goal }: Goal<Model>,
  { classic, network }: Existing,
): Promise<Converged> {
  return model.kind === 'classic'
    ? convergeClassic(sync, { ...goal, model }, classic)
    : convergeNetwork(sync, { ...goal, model }, network);
}
