import type { Agent } from 'node:http';
import type { ConnectionOptions } from 'node:tls';

const RELOAD_AFTER_FAILURE_MS = 2000;

/** How to reach the API server. A new object means that new connections are needed. */
export interface Channel {
  readonly tls: Pick<
    ConnectionOptions,
    'ca' | 'cert' | 'key' | 'servername' | 'rejectUnauthorized' | 'allowPartialTrustChain'
  >;
  /** Set when a proxy lies between. */
  readonly proxyAgent?: Agent;
  readonly proxyUrl?: string;
}

export type Headers = Readonly<Record<string, string | string[]>>;

export interface Proof {
  readonly channel: Channel;
  readonly headers: Headers;
}

/** A value that runs out, such as a token. */
export interface Renewed<T> {
  current(): Promise<T>;
  /** The server has refused this one, so the next must be fresh. */
  reject(value: T): void;
}

/** An identity whose certificate or token can change over time. */
export type Credentials = Renewed<Proof>;

/**
 * Keeps each value for as long as `load` says, and has callers share one load. If a load fails,
 * as it does while files are being replaced, the last value serves until the server refuses it.
 */
export function renewing<T>(
  now: () => number,
  load: () => Promise<{ value: T; freshForMs: number }>,
  onFailure: (error: unknown) => void,
): Renewed<T> {
  let cached: { value: T; staleAt: number } | undefined;
  let loading: Promise<T> | undefined;
  const reload = async (): Promise<T> => {
    const { value, freshForMs } = await load().catch((error: unknown) => {
      if (!cached) throw error;
      onFailure(error);
      return { value: cached.value, freshForMs: RELOAD_AFTER_FAILURE_MS };
    });
    cached = { value, staleAt: now() + freshForMs };
    return value;
  };
  return {
    current() {
      if (cached && now() < cached.staleAt) return Promise.resolve(cached.value);
      return (loading ??= reload().finally(() => (loading = undefined)));
    },
    reject(value) {
      if (cached?.value === value) cached = undefined;
    },
  };
}
