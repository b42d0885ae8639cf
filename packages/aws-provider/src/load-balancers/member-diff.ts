// Pure: which backends join and which leave.

import type { Belief } from './recent-edits.js';

interface MemberDiff {
  readonly missing: string[];
  readonly leaving: string[];
  /** Someone else added these, so their removal may be held. */
  readonly doubted: string[];
}

export function diffMembers(
  { possible, certain }: Belief<string>,
  wanted: readonly string[],
  strangers: readonly { readonly id: string }[],
): MemberDiff {
  const [present, kept] = [new Set(certain), new Set(wanted)];
  const strangerIds = new Set(strangers.map(({ id }) => id));
  const isStranger = (member: string): boolean => strangerIds.has(instanceOf(member));
  const surplus = possible.filter((member) => !kept.has(member));
  return {
    missing: wanted.filter((member) => !present.has(member)),
    leaving: surplus.filter((member) => !isStranger(member)),
    doubted: surplus.filter(isStranger),
  };
}

/** A member is an instance's ID, followed by `:PORT` if that is not the port of its pool. */
export function instanceOf(member: string): string {
  return member.replace(/:\d+$/, '');
}
