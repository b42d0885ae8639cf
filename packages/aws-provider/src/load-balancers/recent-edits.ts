// Pure: what we have just added to a set on AWS or taken from it, which a reply may not show yet.

/** How long a change may take to show in lists. */
export const VISIBLE_WITHIN_MS = 30_000;

interface Edit<Member> {
  readonly member: Member;
  readonly isPresent: boolean;
  readonly at: number;
}

/**
 * Where a reply and our own write disagree, either may be right. The member then counts as there
 * when it must go, and as missing when it must stay, for a repeated write does no harm.
 */
export interface Belief<Member> {
  readonly possible: readonly Member[];
  readonly certain: readonly Member[];
}

interface EditedSet<Member> {
  readonly at: number;
  readonly edits: ReadonlyMap<string, Edit<Member>>;
  /** Every Service asks about every group of the same list. It holds until an edit is too old. */
  last?: { listed: readonly Member[]; oldestAt: number; belief: Belief<Member> };
}

export class RecentEdits<Member> {
  /** The set that was written longest ago comes first. */
  readonly #sets = new Map<string, EditedSet<Member>>();

  constructor(private readonly keyOf: (member: Member) => string) {}

  note(set: string, members: readonly Member[], isPresent: boolean, now: number): void {
    const edits = new Map(this.#current(set, now).map((edit) => [this.keyOf(edit.member), edit]));
    for (const member of members) edits.set(this.keyOf(member), { member, isPresent, at: now });
    this.#sets.delete(set);
    this.#sets.set(set, { at: now, edits });
    for (const [name, { at }] of this.#sets) {
      if (now - at < VISIBLE_WITHIN_MS) break;
      this.#sets.delete(name);
    }
  }

  believe(set: string, listed: readonly Member[], now: number): Belief<Member> {
    const edited = this.#sets.get(set);
    if (!edited || now - edited.at >= VISIBLE_WITHIN_MS)
      return { possible: listed, certain: listed };
    if (edited.last?.listed !== listed || now - edited.last.oldestAt >= VISIBLE_WITHIN_MS) {
      const edits = this.#current(set, now);
      const oldestAt = edits.reduce((oldest, { at }) => Math.min(oldest, at), Infinity);
      edited.last = { listed, oldestAt, belief: this.#beliefIn(listed, edits) };
    }
    return edited.last.belief;
  }

  #beliefIn(listed: readonly Member[], edits: readonly Edit<Member>[]): Belief<Member> {
    const shown = new Set(listed.map(this.keyOf));
    const removed = new Set(
      edits.filter((edit) => !edit.isPresent).map((edit) => this.keyOf(edit.member)),
    );
    const unshown = edits.filter(
      ({ isPresent, member }) => isPresent && !shown.has(this.keyOf(member)),
    );
    return {
      possible: [...listed, ...unshown.map(({ member }) => member)],
      certain: listed.filter((member) => !removed.has(this.keyOf(member))),
    };
  }

  #current(set: string, now: number): Edit<Member>[] {
    const edits = [...(this.#sets.get(set)?.edits.values() ?? [])];
    return edits.filter(({ at }) => now - at < VISIBLE_WITHIN_MS);
  }
}
