import type { Clock } from '@outtree/controller-framework';
import {
  type ApiProxy,
  startApiProxy,
  borrowCluster,
  type TestCluster,
} from '@outtree/controller-framework/testing';
import { beforeAll, expect } from 'vitest';
import { runKcmOn } from './support.js';

export let cluster: TestCluster;
export let proxy: ApiProxy;

/** Gives the test file an empty cluster, which kcm reaches through the proxy. */
export function useCluster() {
  beforeAll(async () => {
    cluster = await borrowCluster();
    proxy = await startApiProxy(cluster);
    return () => cluster.stop();
  });
}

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
