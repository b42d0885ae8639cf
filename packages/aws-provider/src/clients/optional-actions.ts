import type { Environment } from '../clock.js';
import { AwsError, isDenied } from './errors.js';

export const DENIED = Symbol('denied');

const TRY_AGAIN_AFTER_MS = 60 * 60_000;

/** Actions that an existing role may lack. A denial is logged once and remembered for an hour. */
export class OptionalActions {
  readonly #deniedAt = new Map<string, number>();

  constructor(private readonly environment: Environment) {}

  isDenied(action: string): boolean {
    const deniedAt = this.#deniedAt.get(action) ?? -Infinity;
    return this.environment.clock.monotonic() - deniedAt < TRY_AGAIN_AFTER_MS;
  }

  /** `feature` completes the sentence "Skipping ...". */
  async attempt<T>(
    action: string,
    feature: string,
    request: () => Promise<T>,
  ): Promise<T | typeof DENIED> {
    if (this.isDenied(action)) return DENIED;
    try {
      return await request();
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      const unavailable =
        isDenied(error) || ['UnsupportedOperation', 'InvalidAction'].includes(error.code);
      if (!unavailable || !action.endsWith(`:${error.operation}`)) throw error;
      if (!this.#deniedAt.has(action)) {
        this.environment.log.warn(`Skipping ${feature}, which needs ${action}`, {
          code: error.code,
        });
      }
      this.#deniedAt.set(action, this.environment.clock.monotonic());
      return DENIED;
    }
  }
}
