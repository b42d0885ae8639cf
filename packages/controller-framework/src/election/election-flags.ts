import { type Flag, flag, type ValuesOf } from '../flags/flag.js';
import type { Settings } from '../flags/settings.js';
import { UsageError } from '../support/errors.js';
import type { ObjectName } from '../values/object.js';

export interface ElectionSettings {
  readonly lease: Required<ObjectName>;
  readonly leaseMs: number;
  readonly renewDeadlineMs: number;
  readonly retryMs: number;
}

type Timing = `leader-elect-${'lease-duration' | 'renew-deadline' | 'retry-period'}`;
type Naming = `leader-elect-resource-${'lock' | 'name' | 'namespace'}`;

export type ElectionFlags = Record<'leader-elect', Flag<boolean>> &
  Record<Timing, Flag<number>> &
  Record<Naming, Flag<string>>;

const RETRY_JITTER = 1.2;

export function electionFlags(leaseName: string): ElectionFlags {
  return {
    'leader-elect': flag.boolean(
      true,
      'Act only while holding a Lease, so that replicas can stand by.',
    ),
    'leader-elect-lease-duration': flag.duration(
      '15s',
      'How long a standby waits after the last renewal that it saw.',
      { min: 1000 },
    ),
    'leader-elect-renew-deadline': flag.duration(
      '10s',
      'How long the leader goes on without a renewal. After that it sends nothing, and exits.',
      { min: 1 },
    ),
    'leader-elect-retry-period': flag.duration(
      '2s',
      'The time between attempts to take or renew the Lease.',
      { min: 1 },
    ),
    'leader-elect-resource-lock': flag.choice('leases', ['leases'], 'The kind of lock.'),
    'leader-elect-resource-name': flag.string(leaseName, 'The name of the Lease.'),
    'leader-elect-resource-namespace': flag.string('kube-system', 'The namespace of the Lease.'),
  };
}

/** Absent under `--leader-elect=false`. */
export function readElectionSettings(
  settings: Settings,
  flags: ElectionFlags,
): ElectionSettings | undefined {
  const values = settings.of(flags);
  if (!values['leader-elect']) return undefined;
  const leaseMs = values['leader-elect-lease-duration'];
  const renewDeadlineMs = values['leader-elect-renew-deadline'];
  const retryMs = values['leader-elect-retry-period'];
  if (leaseMs <= renewDeadlineMs) {
    throw new UsageError(
      '--leader-elect-lease-duration must be longer than --leader-elect-renew-deadline',
    );
  }
  if (renewDeadlineMs <= retryMs * RETRY_JITTER) {
    throw new UsageError(
      `--leader-elect-renew-deadline must be more than ${RETRY_JITTER} times --leader-elect-retry-period`,
    );
  }
  for (const name of ['leader-elect-resource-name', 'leader-elect-resource-namespace'] as const) {
    if (!/^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/.test(values[name])) {
      throw new UsageError(`--${name}: ${JSON.stringify(values[name])} is not a valid name`);
    }
  }
  return { lease: leaseOf(values), leaseMs, renewDeadlineMs, retryMs };
}

export function leaseOf(values: ValuesOf<ElectionFlags>): ElectionSettings['lease'] {
  return {
    namespace: values['leader-elect-resource-namespace'],
    name: values['leader-elect-resource-name'],
  };
}
