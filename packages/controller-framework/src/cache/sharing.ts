import { lookup } from '../values/maps.js';

type Container = Record<string, unknown>;

/** Deeper parts are rare, and stay unshared so that no nesting can overflow the stack. */
const MAX_DEPTH = 32;

/**
 * Makes every part of freshly parsed data that equals its counterpart in `model` that very part.
 * The pods of one owner are mostly alike, so this saves most of their memory. A shared part is
 * frozen, since an edit of it would reach every object that has it.
 */
export function shareParts<T>(fresh: T, model: unknown, depth = 0): T {
  if (typeof fresh !== 'object') return fresh === model ? (model as T) : fresh;
  if (fresh === model || depth > MAX_DEPTH || !isContainer(fresh) || !isContainer(model))
    return fresh;
  // It is shared already.
  if (Object.isFrozen(fresh)) return fresh;
  if (Array.isArray(fresh) && Array.isArray(model)) return shareItems(fresh, model, depth + 1) as T;
  return Array.isArray(fresh) || Array.isArray(model)
    ? fresh
    : (shareMembers(fresh, model, depth + 1) as T);
}

function shareItems(fresh: unknown[], model: unknown[], depth: number): unknown[] {
  let same = fresh.length === model.length;
  for (let index = 0; index < fresh.length && index < model.length; index++) {
    fresh[index] = shareParts(fresh[index], model[index], depth);
    same &&= fresh[index] === model[index];
  }
  return same ? (Object.freeze(model) as unknown[]) : fresh;
}

function shareMembers(fresh: Container, model: Container, depth: number): Container {
  // Reading by position spares a search for each key, and the server's order of keys is stable.
  const [keys, counterparts] = [Object.keys(model), Object.values(model)];
  let same = true;
  let position = 0;
  for (const key in fresh) {
    const isAligned = keys[position] === key;
    const counterpart = isAligned ? counterparts[position] : lookup(model, key);
    let part = fresh[key];
    if (part !== undefined && counterpart !== undefined)
      part = fresh[key] = shareParts(part, counterpart, depth);
    same &&= isAligned && part === counterpart;
    position++;
  }
  return same && position === keys.length ? Object.freeze(model) : fresh;
}

function isContainer(value: unknown): value is Container {
  if (typeof value !== 'object' || value === null) return false;
  return Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
}
