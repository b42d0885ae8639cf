import { groupOf } from '../kinds/kind.js';
import type { Wait } from '../runtime/waits.js';
import type { KubeObject } from '../values/object.js';
import {
  type Cause,
  type FollowedWait,
  type Link,
  named,
  secondsSince,
  titleOf,
} from './answer.js';
import type { Examination } from './examiner.js';

export const LIMITS = { depth: 8, objectsOfWait: 5, waitsOfObject: 20, objects: 100 };

export type Reference = NonNullable<Wait['objects']>[number];
export type Examined = Examination & Pick<Link, 'events'>;
/** Examines the object that a wait names, or says why not. */
export type Look = (reference: Reference) => Promise<Examined | NonNullable<Link['unexamined']>>;

/** Follows each wait's objects, depth first, and looks into none of them twice. */
export function follow(root: KubeObject, first: Examined, look: Look, now: number): Promise<Link> {
  const seen = new Set([idOf(root)]);

  const linkOf = async (object: Reference, found: Examined, depth: number): Promise<Link> => {
    const waits: FollowedWait[] = [];
    for (const wait of found.waits.slice(0, LIMITS.waitsOfObject)) {
      const { controller, reason, message, remedy, risk, since, objects: all = [] } = wait;
      const objects: Link[] = [];
      for (const each of all.slice(0, LIMITS.objectsOfWait)) {
        if (wait.isFinal) objects.push({ ...named(each), unexamined: 'named' });
        else if (depth < LIMITS.depth && seen.size < LIMITS.objects)
          objects.push(await visit(each, depth + 1));
      }
      const [seconds, leftOut] = [
        secondsSince(since, now),
        all.length - objects.length || undefined,
      ];
      waits.push({ controller, reason, message, seconds, remedy, risk, objects, leftOut });
    }
    return {
      ...named(object),
      ...found,
      waits,
      leftOut: found.waits.length - waits.length || undefined,
    };
  };

  const visit = async (reference: Reference, depth: number): Promise<Link> => {
    const isNew = !seen.has(idOf(reference));
    seen.add(idOf(reference));
    const found = isNew ? await look(reference) : 'repeated';
    return typeof found === 'string'
      ? { ...named(reference), unexamined: found }
      : linkOf(reference, found, depth);
  };

  return linkOf(root, first, 0);
}

/** The waits that end a chain or have a remedy of their own, the deepest first. */
export function causesIn(root: Link): Cause[] {
  const causes: Cause[] = [];
  /** The objects beneath which a cause has been found. */
  const explained = new Set<string>();
  const visit = (link: Link): void => {
    for (const { objects, reason, message, seconds, remedy, risk } of link.waits ?? []) {
      objects.forEach(visit);
      if (
        remedy ||
        !objects.some((each) => each.unexamined !== 'named' && explained.has(titleOf(each)))
      )
        causes.push({ object: named(link), reason, message, seconds, remedy, risk });
    }
    if (link.waits?.length) explained.add(titleOf(link));
  };
  visit(root);
  return causes;
}

export function linksIn(root: Link): Link[] {
  return [root, ...(root.waits ?? []).flatMap(({ objects }) => objects.flatMap(linksIn))];
}

/** Two groups may have a kind of one name, as with Service. */
export function idOf(reference: Reference): string {
  return `${groupOf(reference.apiVersion ?? '')} ${titleOf(reference)}`;
}
