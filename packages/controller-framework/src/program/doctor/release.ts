import { type Known, mismatchIn, releaseFor } from '../releases/behaviour.js';
import { formatRelease, NEWEST, OLDEST } from '../releases/release.js';
import type { Finding } from './findings.js';

const check = 'release';

/** `keptOff` has the controllers that are not safe on this release, each with the reason. */
export function checkRelease(known: Known, keptOff: ReadonlyMap<string, string>): Finding[] {
  const mismatch = mismatchIn(known);
  const server = known.server === undefined ? 'does not say' : `is ${formatRelease(known.server)}`;
  const agreement = `the manager behaves as Kubernetes ${formatRelease(releaseFor(known))}, and the API server ${server}`;
  return [
    mismatch
      ? { check, status: 'warning', message: mismatch, remedy: remedyFor(known) }
      : { check, status: 'ok', message: agreement },
    ...[...keptOff].map(([name, reason]): Finding => ({
      check,
      status: 'error',
      message: `${name} would not run: ${reason}`,
      remedy: 'upgrade the control plane first',
    })),
  ];
}

function remedyFor({ server }: Known): string {
  if (server === undefined) return 'name the release with --emulated-version';
  if (server < OLDEST) return `upgrade the control plane to ${formatRelease(OLDEST)} or later`;
  return server > NEWEST ? 'upgrade this program' : 'lower or remove --emulated-version';
}
