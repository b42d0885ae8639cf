import type { ProviderClock, ProviderEnvironment } from '@outtree/cloud-provider-api';

export type Clock = Required<ProviderClock>;
export type Environment = Omit<ProviderEnvironment, 'clock'> & { readonly clock: Clock };

/** For a host that gives no monotonic time, counts the wall clock's steps forward and no others. */
export function withMonotonic(clock: ProviderClock): Clock {
  let [last, elapsed] = [clock.now(), 0];
  const counted = (): number => {
    const now = clock.now();
    elapsed += Math.max(now - last, 0);
    last = now;
    return elapsed;
  };
  return {
    now: () => clock.now(),
    monotonic: () => clock.monotonic?.() ?? counted(),
    sleep: (ms, signal) => clock.sleep(ms, signal),
  };
}
