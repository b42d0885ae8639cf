import { findServer } from '../programs.js';
import type { Suite } from './suite.js';

/** Upstream refuses the name of a controller that it does not have yet. */
const FIRST_RELEASES: Readonly<Record<string, string>> = {
  'selinux-warning-controller': '1.32',
  'volumeattributesclass-protection-controller': '1.32',
};

/** The part of a suite that a release can run, against that release's API server and upstream. */
export async function suiteOn(release: string, suite: Suite): Promise<Suite> {
  const hasCome = (since = release): boolean => since <= release;
  return {
    ...suite,
    cluster: { ...suite.cluster, apiServer: await findServer('kube-apiserver', release) },
    controllers: suite.controllers.filter((name) => hasCome(FIRST_RELEASES[name])),
    scenarios: suite.scenarios.filter(({ since = suite.since }) => hasCome(since)),
    needsUpstream: 'records are of the default release',
  };
}

export async function suitesOn(
  release: string,
  suites: ReadonlyMap<string, Suite>,
): Promise<Map<string, Suite>> {
  const entries = [...suites].map(
    async ([name, suite]) => [name, await suiteOn(release, suite)] as const,
  );
  return new Map(await Promise.all(entries));
}
