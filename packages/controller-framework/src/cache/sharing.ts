import { lookup } from '../values/maps.js';

type Container = Record<string, unknown>;

/**
 * Makes every part of freshly parsed data that equals its counterpart in `model` that very part.
 * The pods of one owner are mostly alike, so this saves most of their memory.
 */
export function shareParts<T>(fresh: T, model: unknown): T {
  if (fresh === model) return model as T;
  if (!isContainer(fresh) || !isContainer(model) || Array.isArray(fresh) !== Array.isArray(model))
    return fresh;
  const keys = Object.keys(fresh);
  let same = keys.length === Object.keys(model).length;
  for (const key of keys) {
    const counterpart = lookup(model, key);
    const part =
      counterpart === undefined
        ? fresh[key]
        : ((fresh as Container)[key] = shareParts(fresh[key], counterpart));
    same &&= part === counterpart && Object.hasOwn(model, key);
  }
  return same ? (model as T) : fresh;
}

function isContainer(value: unknown): value is Container {
  if (typeof value !== 'object' || value === null) return false;
  return Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
}
