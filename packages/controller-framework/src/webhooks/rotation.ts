const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

export const LIFETIME_MS = 365 * DAY_MS;
/** Three of these fit in a lifetime: as the next certificate, the served one and the previous one. */
const TURN_MS = 120 * DAY_MS;
const SPARE_MS = 30 * DAY_MS;
/** Every API server has read a `caBundle` by this long after it was written. */
const SETTLE_MS = HOUR_MS;

export interface Pair {
  readonly cert: string;
  readonly key: string;
  readonly expiresAt: number;
}

/** The usable certificates of the Secret. Each is its own authority, and all are in the bundle. */
export interface Keyring {
  readonly previous?: string;
  readonly served?: Pair;
  readonly next?: Pair;
}

export interface Rotation {
  /** What stays. A new certificate takes the place of `served` or `next` if that is absent. */
  readonly kept: Keyring;
  readonly reason: string;
}

/** A certificate is trusted for a turn before it is served, and for a turn after. */
export function rotationOf(
  { previous, served, next }: Keyring,
  isNextTrusted: boolean,
  now: number,
): Rotation | undefined {
  const successor = next && next.expiresAt > now ? next : undefined;
  if (!served || served.expiresAt <= now)
    return { reason: 'NoUsableCertificate', kept: { served: successor } };
  if (!successor) return { reason: 'NoNextCertificate', kept: { previous, served } };
  const age = now - (successor.expiresAt - LIFETIME_MS);
  const isDue = age >= TURN_MS || (served.expiresAt - now <= SPARE_MS && age >= SETTLE_MS);
  return isDue && isNextTrusted
    ? { reason: 'CertificateAged', kept: { previous: served.cert, served: successor } }
    : undefined;
}

export function bundleOf({ previous, served, next }: Keyring): string {
  return [previous, served?.cert, next?.cert].join('');
}
