/** The writes of one reconcile. It has not ended until they have, even those that it left behind. */
export class Registry {
  readonly #underWay = new Set<Promise<unknown>>();
  #isClosed = false;

  assertOpen(): void {
    if (this.#isClosed) throw new Error('the reconcile has ended, and can start no more changes');
  }

  readonly register = <T>(start: () => Promise<T>): Promise<T> => {
    const write = (async (): Promise<T> => {
      this.assertOpen();
      return await start();
    })();
    const forget = (): void => void this.#underWay.delete(write);
    this.#underWay.add(write);
    write.then(forget, forget);
    return write;
  };

  /** Is `undefined` if nothing is under way. */
  close(): Promise<unknown> | undefined {
    this.#isClosed = true;
    return this.#underWay.size > 0 ? Promise.allSettled(this.#underWay) : undefined;
  }
}
