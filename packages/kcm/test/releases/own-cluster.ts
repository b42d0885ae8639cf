import type { Clock } from '@outtree/controller-framework';
import {
  type ApiProxy,
  startApiProxy,
  startCluster,
  type TestCluster,
} from '@outtree/controller-framework/testing';
import { beforeAll, onTestFinished } from 'vitest';
import { runKcmOn } from '../support.js';

export let cluster: TestCluster;
export let proxy: ApiProxy;

/** Like `useCluster`, for a file whose API server needs flags. */
export function useOwnCluster(...apiServerFlags: string[]) {
  beforeAll(async () => {
    cluster = await startCluster({ apiServerFlags });
    proxy = await startApiProxy(cluster);
    return () => cluster.stop();
  });
}

export function runKcm(release: string, args: readonly string[], clock?: Clock) {
  const own = [`--kubeconfig=${proxy.kubeconfigFor()}`, `--emulated-version=${release}`];
  return runKcmOn(cluster, { args: [...own, ...args], clock });
}

/** Until the test ends, kcm gets a 404 for each path that begins so. */
export function unserve(prefix: string) {
  onTestFinished(
    proxy.intercept(({ url }) => (url.pathname.startsWith(prefix) ? { status: 404 } : undefined)),
  );
}
