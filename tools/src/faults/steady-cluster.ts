import type { Client } from '@outtree/controller-framework';
import type { TestCluster } from '@outtree/controller-framework/testing';

/** The cluster as a scenario sees it: its own requests wait out a restart of the API server. */
export function steadyCluster(real: TestCluster): TestCluster {
  const underWay = new Set<Promise<unknown>>();
  let restarting: Promise<void> | undefined;
  const whenUp = async <T>(request: () => Promise<T>): Promise<T> => {
    while (restarting) await restarting;
    const reply = request();
    underWay.add(reply);
    return reply.finally(() => underWay.delete(reply));
  };
  const client = new Proxy(real.client, {
    get:
      (target, name: keyof Client) =>
      (...args: never[]) =>
        whenUp(() => Reflect.apply(Reflect.get(target, name), target, args) as Promise<unknown>),
  });
  const restart = async (): Promise<void> => {
    await Promise.allSettled(underWay);
    await real.restartApiServer();
  };
  return {
    ...real,
    client,
    kubectl: (...args) => whenUp(() => real.kubectl(...args)),
    restartApiServer: () => (restarting ??= restart().finally(() => (restarting = undefined))),
  };
}
