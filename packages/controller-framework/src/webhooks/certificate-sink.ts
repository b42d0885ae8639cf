import type { Pair } from './rotation.js';

/** Where a source of certificates delivers. */
export interface CertificateSink {
  /** Serves this one from now on. Throws if it cannot be served. */
  use(pair: Pair): void;
  /** The last certificate stays in use. */
  fail(error: unknown): void;
}
