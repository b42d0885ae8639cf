import { flag, type FlagSet } from '../flags/flag.js';
import type { Metrics } from '../support/metrics.js';
import { ASSUMED, type Release } from './releases/release.js';

const { ignored } = flag;
const UNBUFFERED = 'Each line is written at once, to standard error.';
const NO_PROFILER = "Go's profiler has no counterpart here, so none is served.";
const ALL_LABELS = 'Every label value is served.';

/** The flags of both of Kubernetes' controller managers that mean nothing here, and why. */
export const componentFlags: FlagSet = {
  'allow-metric-labels': ignored(flag.string('', ALL_LABELS)),
  'allow-metric-labels-manifest': ignored(flag.string('', ALL_LABELS)),
  'contention-profiling': ignored(flag.boolean(false, NO_PROFILER)),
  'controller-start-interval': ignored(
    flag.duration('0s', 'Each controller starts when its caches are filled.'),
  ),
  'emulated-version': ignored(flag.list([], 'This program follows no release.')),
  'external-cloud-volume-plugin': ignored(flag.string('', 'In-tree volumes go through CSI.')),
  'kube-api-content-type': ignored(flag.string('', 'Requests are always JSON.')),
  'log-flush-frequency': ignored(flag.duration('5s', UNBUFFERED)),
  'log-json-info-buffer-size': ignored(flag.string('', UNBUFFERED)),
  'log-json-split-stream': ignored(flag.boolean(false, UNBUFFERED)),
  'log-text-info-buffer-size': ignored(flag.string('', UNBUFFERED)),
  'log-text-split-stream': ignored(flag.boolean(false, UNBUFFERED)),
  'min-compatibility-version': ignored(flag.list([], 'No controller depends on it.')),
  'min-resync-period': ignored(
    flag.duration('12h', 'The caches follow their watches, and are not replayed.'),
  ),
  profiling: ignored(flag.boolean(false, NO_PROFILER)),
  'show-hidden-metrics-for-version': ignored(flag.string('', 'No metric is hidden.')),
  vmodule: ignored(flag.string('', 'Only -v sets how much is logged.')),
};

/** Serves `kubernetes_build_info`, by which alerts compare the versions of a cluster's parts. */
export function reportKubernetesVersion(
  metrics: Metrics,
  ownVersion: string,
  minor: Release = ASSUMED,
): void {
  const info = metrics.gauge({
    name: 'kubernetes_build_info',
    help: 'The version of Kubernetes whose behaviour this program has.',
    labelNames: ['major', 'minor', 'git_version', 'platform'],
  });
  info.reset();
  info.set(
    {
      major: '1',
      minor: String(minor),
      git_version: `v1.${minor}.0+outtree.${ownVersion}`,
      platform: `${process.platform}/${process.arch}`,
    },
    1,
  );
}
