/** A flag whose setting can be awaited. */
export class Latch {
  #set: (() => void) | undefined;
  #whenSet = this.#arm();

  get isSet(): boolean {
    return this.#set === undefined;
  }

  set(): void {
    this.#set?.();
    this.#set = undefined;
  }

  clear(): void {
    if (this.isSet) this.#whenSet = this.#arm();
  }

  /** Resolves at once if it is set now. */
  untilSet(): Promise<void> {
    return this.#whenSet;
  }

  #arm(): Promise<void> {
    return new Promise((resolve) => (this.#set = resolve));
  }
}
