import type { InstanceState } from '@aws-sdk/client-elastic-load-balancing';
import type { TargetHealth } from '@aws-sdk/client-elastic-load-balancing-v2';
import type { BackendHealth } from '@outtree/cloud-provider-api';

type Verdict = Pick<BackendHealth, 'state' | 'detail'>;

const TARGET_STATES: Readonly<Record<string, Verdict['state']>> = {
  healthy: 'healthy',
  unhealthy: 'unhealthy',
  'unhealthy.draining': 'unhealthy',
  initial: 'idle',
  draining: 'idle',
  unused: 'idle',
};

export function targetVerdict({
  State = 'unavailable',
  Reason,
  Description,
}: TargetHealth = {}): Verdict {
  // A stopped instance is unused, which is its own fault.
  const state = Reason === 'Target.InvalidState' ? 'unhealthy' : TARGET_STATES[State];
  return { state: state ?? 'unknown', detail: joined(State, Reason, Description) };
}

export function classicVerdict({
  State = 'Unknown',
  ReasonCode,
  Description,
}: InstanceState): Verdict {
  const detail = joined(State, Description);
  if (State === 'InService') return { state: 'healthy', detail };
  if (State !== 'OutOfService') return { state: 'unknown', detail };
  // The code says whose fault it is, and is ELB while an instance is being registered.
  return { state: ReasonCode === 'ELB' ? 'idle' : 'unhealthy', detail };
}

function joined(...words: (string | undefined)[]): string {
  return words
    .filter((word) => word && word !== 'N/A')
    .join(', ')
    .replace(/\.$/, '');
}
