// Pure: when each load balancer is checked for drift.

/**
 * Checks on one tick share the provider's lists of the whole account. Five of them, at about five
 * reads each, leave room in the 40 reads that ELB allows at once.
 */
const GROUP_SIZE = 5;
/** 64 ticks, which at the default period are far enough apart for that allowance to refill. */
const HALVINGS = 6;

/** The part of the period before a group's tick: 0, 1/2, 1/4, 3/4, 1/8, … Each halves a widest gap. */
function phaseOf(group: number): number {
  let phase = 0;
  for (let bit = 0; bit < HALVINGS; bit++) phase += ((group >> bit) & 1) / 2 ** (bit + 1);
  return phase;
}

/**
 * The next tick of the load balancer with this seat, at most a period away. Seats count from 0, and
 * however many are taken, their ticks are spread and none has to move.
 */
export function nextDriftCheck(now: number, periodMs: number, seat: number): number {
  if (periodMs <= 0) return Infinity;
  const offset = Math.floor(periodMs * phaseOf(Math.floor(seat / GROUP_SIZE)));
  return (Math.floor((now - offset) / periodMs) + 1) * periodMs + offset;
}

/** The lowest that is free, so that a new load balancer fills the group that another has left. */
export function freeSeat(taken: Iterable<number>): number {
  const seats = new Set(taken);
  let seat = 0;
  while (seats.has(seat)) seat++;
  return seat;
}
