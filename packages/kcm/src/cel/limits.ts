/** The API server admits no longer expression. */
export const MAX_LENGTH = 100_000;
/** The API server admits 250. */
const MAX_DEPTH = 300;
/** For evaluating, and for comparing types, which can double in size with each call. */
export const MAX_STEPS = 1_000_000;

/** An expression that is past a limit, or in a syntax that is newer than this parser. */
export class Unmanageable extends Error {}

/** Counts nested calls, so that no expression overflows the stack. */
export class Depth {
  #level = 0;

  within<T>(work: () => T): T {
    if (++this.#level > MAX_DEPTH)
      throw new Unmanageable(`the expression is nested more than ${MAX_DEPTH} deep`);
    try {
      return work();
    } finally {
      this.#level--;
    }
  }
}
