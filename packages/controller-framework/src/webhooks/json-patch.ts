import { isRecord } from '../values/json.js';
import { lookup } from '../values/maps.js';

export interface PatchStep {
  readonly op: 'add' | 'replace' | 'remove';
  readonly path: string;
  readonly value?: unknown;
}

/** The JSON patch (RFC 6902) that turns `before` into `after`. Its steps work in any order. */
export function jsonPatchBetween(before: unknown, after: unknown): PatchStep[] {
  const steps: PatchStep[] = [];
  // The loop also reaches what it adds, so depth costs no stack.
  const pending: [path: string, from: unknown, to: unknown][] = [['', before, after]];
  for (const [path, from, to] of pending) {
    if (from === to) continue;
    if (isRecord(from) && isRecord(to)) {
      for (const key of new Set([...Object.keys(from), ...Object.keys(to)]))
        pending.push([`${path}/${escaped(key)}`, lookup(from, key), lookup(to, key)]);
    } else if (Array.isArray(from) && Array.isArray(to) && from.length === to.length) {
      from.forEach((item, index) => pending.push([`${path}/${index}`, item, to[index]]));
    } else if (to === undefined) steps.push({ op: 'remove', path });
    else steps.push({ op: from === undefined ? 'add' : 'replace', path, value: to });
  }
  return steps;
}

function escaped(key: string): string {
  return key.replaceAll('~', '~0').replaceAll('/', '~1');
}
