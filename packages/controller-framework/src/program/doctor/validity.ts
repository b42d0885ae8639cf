import type { X509Certificate } from 'node:crypto';
import type { Finding } from './findings.js';

const DAY_MS = 86_400_000;
const NOTICE_MS = 30 * DAY_MS;
/** A certificate of a few days is renewed by a machine, and is always within the notice. */
const LAST_PART_OF_LIFE = 0.1;

type Lifetime = Pick<X509Certificate, 'validFrom' | 'validTo'>;

/** Whether a certificate is valid, and will stay so for a while. `what` begins the message. */
export function checkValidity(
  { check, what, remedy }: Readonly<Record<'check' | 'what' | 'remedy', string>>,
  { validFrom, validTo }: Lifetime,
  now: number,
): Finding {
  const [from, to] = [Date.parse(validFrom), Date.parse(validTo)];
  const day = (time: number): string => new Date(time).toISOString().slice(0, 10);
  if (now > to) return { check, status: 'error', message: `${what} expired on ${day(to)}`, remedy };
  if (now < from) {
    const message = `${what} is not valid before ${new Date(from).toISOString()}`;
    return { check, status: 'error', message, remedy: "check this machine's clock" };
  }
  return to - now < Math.min(NOTICE_MS, (to - from) * LAST_PART_OF_LIFE)
    ? { check, status: 'warning', message: `${what} expires soon, on ${day(to)}`, remedy }
    : { check, status: 'ok', message: `${what} is valid until ${day(to)}` };
}

/** The one by which to judge a bundle, in which an old authority may be left from a rotation. */
export function longestLived<T extends Lifetime>(bundle: readonly T[]): T {
  return bundle.reduce((a, b) => (Date.parse(b.validTo) > Date.parse(a.validTo) ? b : a));
}
