import type { Agent } from 'node:http';
import type { ConnectionOptions } from 'node:tls';

/** How to reach the API server. A new object means that new connections are needed. */
export interface Channel {
  readonly tls: Pick<
    ConnectionOptions,
    'ca' | 'cert' | 'key' | 'servername' | 'rejectUnauthorized'
  >;
  /** Set when a proxy lies between. */
  readonly proxyAgent?: Agent;
}

export interface Proof {
  readonly channel: Channel;
  readonly headers: Readonly<Record<string, string>>;
}

/** An identity whose certificate or token can change over time. */
export interface Credentials {
  current(): Promise<Proof>;
  /** The server has refused this proof, so the next must be fresh. */
  reject(proof: Proof): void;
}

/** Keeps each proof for as long as `load` says, and has callers share one load. */
export function cachedCredentials(
  now: () => number,
  load: () => Promise<{ proof: Proof; freshForMs: number }>,
): Credentials {
  let cached: { proof: Proof; staleAt: number } | undefined;
  let loading: Promise<Proof> | undefined;
  const reload = async (): Promise<Proof> => {
    const { proof, freshForMs } = await load();
    cached = { proof, staleAt: now() + freshForMs };
    return proof;
  };
  return {
    current() {
      if (cached && now() < cached.staleAt) return Promise.resolve(cached.proof);
      return (loading ??= reload().finally(() => (loading = undefined)));
    },
    reject(proof) {
      if (cached?.proof === proof) cached = undefined;
    },
  };
}
