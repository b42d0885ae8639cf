import type { Environment } from '../clock.js';
import { AwsError, isDenied } from './errors.js';

export const DENIED = Symbol('denied');

/** One denial may pass. A second in a row shows that the role lacks the action. */
const PAUSE_MS = { first: 60_000, later: 60 * 60_000 };

/** Actions that an existing role may lack. Each denied action is logged once. */
export class OptionalActions {
  readonly #logged = new Set<string>();
  readonly #pausedUntil = new Map<string, number>();

  constructor(private readonly environment: Environment) {}

  isDenied(action: string): boolean {
    return this.environment.clock.monotonic() < (this.#pausedUntil.get(action) ?? -Infinity);
  }

  /**
   * For a request about one resource. Under tag conditions its denial says nothing of any other, so
   * it is not remembered. `feature` completes the sentence "Skipping ...".
   */
  async attemptOne<T>(
    action: string,
    feature: string,
    request: () => Promise<T>,
  ): Promise<T | typeof DENIED> {
    try {
      return await request();
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      const { code, operation } = error;
      const unavailable =
        isDenied(error) || ['UnsupportedOperation', 'InvalidAction'].includes(code);
      if (!unavailable || !action.endsWith(`:${operation}`)) throw error;
      if (!this.#logged.has(action))
        this.environment.log.warn(`Skipping ${feature}, which needs ${action}`, { code });
      this.#logged.add(action);
      return DENIED;
    }
  }

  /** For a read that IAM allows for all resources or for none. A denial pauses it. */
  async attempt<T>(
    action: string,
    feature: string,
    request: () => Promise<T>,
  ): Promise<T | typeof DENIED> {
    if (this.isDenied(action)) return DENIED;
    const pauseMs = this.#pausedUntil.has(action) ? PAUSE_MS.later : PAUSE_MS.first;
    const outcome = await this.attemptOne(action, feature, request);
    if (outcome !== DENIED) this.#pausedUntil.delete(action);
    else this.#pausedUntil.set(action, this.environment.clock.monotonic() + pauseMs);
    return outcome;
  }
}
