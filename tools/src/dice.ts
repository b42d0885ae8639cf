import { createHash } from 'node:crypto';

/** Random choices that a seed fixes. */
export class Dice {
  #throws = 0;

  constructor(private readonly seed: number) {}

  below(limit: number): number {
    return (
      createHash('sha256').update(`${this.seed} ${this.#throws++}`).digest().readUInt32BE() % limit
    );
  }

  pick<T>(...options: T[]): T {
    return options[this.below(options.length)] as T;
  }
}
