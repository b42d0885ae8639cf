/**
 * The bytes that a field last had, and their value once they have come twice. The pods of one owner
 * are listed side by side and are mostly alike, and comparing costs far less than decoding.
 */
export class LatestValue {
  /** It is frozen, since an edit of it would reach every object that has it. */
  shared: unknown;
  #bytes: Uint8Array = new Uint8Array();
  #start = 0;
  #length = -1;

  /** Says whether these are the bytes that it had, and else takes them in their place. */
  repeats(bytes: Uint8Array, start: number, end: number): boolean {
    const known = this.#bytes;
    let at = start;
    if (end - start === this.#length)
      for (let knownAt = this.#start; at < end && bytes[at] === known[knownAt++];) at++;
    if (at === end) return true;
    this.#bytes = bytes;
    this.#start = start;
    this.#length = end - start;
    this.shared = undefined;
    return false;
  }

  share(value: unknown): void {
    freeze((this.shared = value));
  }
}

/** No message holds itself, so the depth is that of our own tables. */
function freeze(value: unknown): void {
  if (typeof value !== 'object' || Object.isFrozen(value) || value instanceof Uint8Array) return;
  for (const part of Object.values(Object.freeze(value) as object)) freeze(part);
}
