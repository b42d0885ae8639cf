import type { Manager } from '../manager/manager.js';

/** A shorter wait is ordinary work, such as a rollout's. */
const STUCK_AFTER_SECONDS = 60;

export interface Work {
  readonly manager: Pick<Manager, 'failures' | 'waiting'>;
  readonly seats: readonly {
    readonly election?: {
      readonly name: string;
      readonly isLeading: boolean;
      readonly lease?: { readonly spec: { readonly holderIdentity?: string } };
    };
  }[];
}

/** What fails, is held or waits. Every entry has a `key`, `failures` and an `error` to read. */
export function reconcilesPage({ manager, seats }: Work): object[] {
  const standing = seats.flatMap(({ election }) => {
    if (!election || election.isLeading) return [];
    const leader = election.lease?.spec.holderIdentity;
    const error =
      'This replica is a standby, and runs no reconciles for this Lease. Ask the leader.';
    return {
      controller: '',
      queue: 'lease',
      key: election.name,
      failures: 0,
      error,
      standby: true,
      leader,
    };
  });
  const waiting = manager.waiting
    .filter(({ seconds }) => seconds >= STUCK_AFTER_SECONDS)
    .map(({ message, ...wait }) => ({ ...wait, failures: 0, error: message, waiting: true }));
  return [...standing, ...manager.failures, ...waiting];
}
