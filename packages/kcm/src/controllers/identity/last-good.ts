import type { Logger } from '@outtree/controller-framework';

/** What some files hold. They must be valid at the start; later, broken ones leave the last value. */
export class LastGood<T> {
  #value: T;

  constructor(
    private readonly what: string,
    private readonly read: () => T,
  ) {
    this.#value = read();
  }

  /** As it was last read. */
  get value(): T {
    return this.#value;
  }

  reload(log: Logger): T {
    try {
      this.#value = this.read();
    } catch (error) {
      log.error(error, `Cannot reload ${this.what}; using the last one that was valid`);
    }
    return this.#value;
  }
}
