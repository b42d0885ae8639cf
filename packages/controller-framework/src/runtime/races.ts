import { Outdated } from '../changes/gate.js';
import { isAlreadyExists, isConflict, isNamespaceGone } from '../client/errors.js';
import { DoubtedSnapshot } from './host.js';

/** Someone else wrote first, which the stores will show in a moment. */
export function isRace(error: unknown): boolean {
  if (error instanceof DoubtedSnapshot || error instanceof Outdated) return true;
  return isConflict(error) || isAlreadyExists(error) || isNamespaceGone(error);
}
