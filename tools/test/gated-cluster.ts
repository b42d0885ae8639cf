import {
  type FakeClock,
  runControllers,
  startApiProxy,
  startCluster,
} from '@outtree/controller-framework/testing';
import { kcm } from '@outtree/kcm';
import { onTestFinished } from 'vitest';
import { GATED_CLUSTER, GATES } from '../src/parity/fixtures/gates.js';

export type GatedCluster = Awaited<ReturnType<typeof startGatedCluster>>;

/** A cluster with the gates on, and the means to run kcm on it behind a proxy. */
export async function startGatedCluster() {
  const cluster = await startCluster(GATED_CLUSTER);
  const proxy = await startApiProxy(cluster);

  function run(controllers: string, args: string[] = [], clock?: FakeClock) {
    const own = [`--kubeconfig=${proxy.kubeconfigFor()}`, `--controllers=${controllers}`, GATES];
    const running = runControllers(cluster, kcm, { args: [...args, ...own], clock });
    onTestFinished(() => running.stop().then(() => undefined));
    return running;
  }

  const newPlace = async () => ({
    client: cluster.client,
    namespace: await cluster.createNamespace(),
  });
  return { cluster, proxy, run, newPlace };
}
