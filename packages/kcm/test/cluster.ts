// Importing this gives a test file a cluster of its own, which kcm reaches through the proxy.
import type { Clock } from '@outtree/controller-framework';
import {
  type ApiProxy,
  startApiProxy,
  startCluster,
  type TestCluster,
} from '@outtree/controller-framework/testing';
import { beforeAll, expect } from 'vitest';
import { runKcmOn } from './support.js';

export let cluster: TestCluster;
export let proxy: ApiProxy;
beforeAll(async () => {
  cluster = await startCluster();
  proxy = await startApiProxy(cluster);
  return () => cluster.stop();
});

/** It stops with the test. */
export function runKcm(args: readonly string[], clock?: Clock) {
  return runKcmOn(cluster, { args: [`--kubeconfig=${proxy.kubeconfigFor()}`, ...args], clock });
}

/** Like `runKcm`, once its first controller runs. */
export async function startKcm(args: readonly string[], clock?: Clock) {
  const running = runKcm(args, clock);
  await expect.poll(() => running.output()).toContain('Started controller');
  return running;
}
