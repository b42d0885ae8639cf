import { FeatureGates, type GateTable } from '../../manager/gates.js';
import type { ReleaseTable } from '../../manager/release-table.js';
import { UsageError } from '../../support/errors.js';
import { lookup, type StringMap } from '../../values/maps.js';
import { gatesOf } from './kubernetes-gates.js';
import { ASSUMED, formatRelease, NEWEST, OLDEST, RANGE, type Release } from './release.js';

export interface Known {
  /** Absent until the API server has said. */
  readonly server: Release | undefined;
  /** `--emulated-version`. */
  readonly emulated: Release | undefined;
}

/** All that follows from the release for the controllers. */
export interface Behaviour {
  readonly release: Release;
  readonly gates: FeatureGates;
  readonly flagDefaults: StringMap;
  /** Why each of these controllers stays off. */
  readonly keptOff: StringMap;
}

export function releaseFor({ server, emulated }: Known): Release {
  return emulated ?? Math.min(Math.max(server ?? ASSUMED, OLDEST), NEWEST);
}

/** `named` holds what `--feature-gates` says, and the program's own gates. */
export function behaviourOf(table: ReleaseTable, known: Known, named: FeatureGates): Behaviour {
  const { behaviours = {}, formerDefaults = {}, unsafe = {} } = table;
  const release = releaseFor(known);
  const ungated: GateTable = Object.fromEntries(
    Object.entries(behaviours).map(([name, since]) => [
      name,
      { stage: 'stable', default: release >= since, absent: true },
    ]),
  );
  return {
    release,
    gates: new FeatureGates({ ...named.table, ...gatesOf(release), ...ungated }, named.given),
    flagDefaults: Object.fromEntries(
      Object.entries(formerDefaults)
        .filter(([, { before }]) => release < before)
        .map(([name, { value }]) => [name, value]),
    ),
    keptOff: Object.fromEntries(
      Object.entries(unsafe)
        .filter(([, { before }]) => (known.server ?? before) < before)
        .map(([name, { before, because }]) => [
          name,
          `it is not safe before Kubernetes ${formatRelease(before)}, because ${because}`,
        ]),
    ),
  };
}

/**
 * Throws for a gate that cannot be honoured. It does not depend on the API server, so that an
 * upgrade of the control plane never turns a command line into a bad one.
 */
export function checkGates(
  { unimplemented = {} }: ReleaseTable,
  emulated: Release | undefined,
  given: FeatureGates['given'],
): void {
  const gates = emulated === undefined ? {} : gatesOf(emulated);
  for (const [name, value] of given) {
    const since = lookup(unimplemented, name) ?? Infinity;
    if (value && since <= (emulated ?? NEWEST)) {
      const from = since > OLDEST ? ` from Kubernetes ${formatRelease(since)} on` : '';
      throw new UsageError(
        `--feature-gates: ${name} is not implemented, and it changes what a controller manager does${from}`,
      );
    }
    const gate = lookup(gates, name);
    if (gate?.locked && value !== gate.default)
      throw new UsageError(
        `--feature-gates: ${name} is locked to ${String(gate.default)} in the release of --emulated-version`,
      );
  }
}

/** Why the controllers may not do what the cluster expects, if that is so. */
export function mismatchIn(known: Known): string | undefined {
  const { server } = known;
  const ours = formatRelease(releaseFor(known));
  if (server === undefined)
    return known.emulated
      ? undefined
      : `the API server does not say its release, so ${ours} is assumed`;
  const theirs = `the API server is Kubernetes ${formatRelease(server)}`;
  if (server < OLDEST || server > NEWEST)
    return `${theirs}, outside the supported range of ${RANGE}, so the behaviour is that of ${ours}`;
  return releaseFor(known) > server
    ? `${theirs}, and may drop fields that ${ours} writes`
    : undefined;
}
