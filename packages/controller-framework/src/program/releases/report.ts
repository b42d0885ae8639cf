import type { Plan } from '../../manager/plan.js';
import type { Instruments } from '../../support/instruments.js';
import type { Metrics } from '../../support/metrics.js';
import { reportKubernetesVersion } from '../kubernetes-component.js';
import { type Behaviour, type Known, mismatchIn, releaseFor } from './behaviour.js';
import { formatRelease, NEWEST, OLDEST } from './release.js';

const STAGE_LABELS = { alpha: 'ALPHA', beta: 'BETA', stable: '', deprecated: 'DEPRECATED' };

/** Shows the release in the log and in metrics, in place of the one that was shown before. */
export function reportRelease(
  known: Known,
  ownVersion: string,
  { log, metrics }: Instruments,
): void {
  const minor = releaseFor(known);
  const release = formatRelease(minor);
  const server = known.server === undefined ? '' : formatRelease(known.server);
  const source = known.emulated ? '--emulated-version' : server ? 'API server' : 'default';
  log.info('Behaving as Kubernetes', { release, source, server: server || undefined });
  const cause = mismatchIn(known);
  if (cause) log.warn('The release may not suit the cluster', { cause });

  reportKubernetesVersion(metrics, ownVersion, minor);
  const info = metrics.gauge({
    name: 'version_info',
    help: 'The release that this program behaves as, and the newest that it knows.',
    labelNames: ['component', 'binary', 'emulation', 'min_compat'],
  });
  const [binary, oldest] = [`${formatRelease(NEWEST)}.0`, formatRelease(minor - 1)];
  const supported = metrics.gauge({
    name: 'kubernetes_release_supported',
    help: "1 if the API server's release is one that this program knows, and 0 if not.",
    labelNames: ['release', 'server'],
  });
  for (const gauge of [info, supported]) gauge.reset();
  info.set({ component: 'kube', binary, emulation: release, min_compat: oldest }, 1);
  const actual = known.server ?? known.emulated ?? 0;
  supported.set({ release, server }, Number(actual >= OLDEST && actual <= NEWEST));
}

export function withRelease(plan: Plan, known: Known): Plan {
  const message = mismatchIn(known);
  const mismatch = message ? [{ controller: '', subject: 'release', message }] : [];
  return {
    release: formatRelease(releaseFor(known)),
    ...plan,
    warnings: [...mismatch, ...plan.warnings],
  };
}

export function reportGates({ gates }: Behaviour, metrics: Metrics): void {
  const enabled = metrics.gauge({
    name: 'kubernetes_feature_enabled',
    help: '1 for each feature gate of the release that is on, and 0 for each that is off.',
    labelNames: ['name', 'stage'],
  });
  for (const { name, stage, isOn } of gates.states)
    enabled.set({ name, stage: STAGE_LABELS[stage] }, Number(isOn));
}
