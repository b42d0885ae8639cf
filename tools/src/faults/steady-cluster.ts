import type { Client } from '@outtree/controller-framework';
import type { OwnCluster, TestCluster } from '@outtree/controller-framework/testing';

export interface SteadyCluster extends TestCluster {
  /** Runs work on the real cluster while the scenarios' requests wait. */
  alone(work: (real: OwnCluster) => Promise<void>): Promise<void>;
}

/** The cluster as a scenario sees it: its own requests wait out a restart or a restore. */
export function steadyCluster(real: OwnCluster): SteadyCluster {
  const underWay = new Set<Promise<unknown>>();
  let busy: Promise<void> | undefined;
  const whenUp = async <T>(request: () => Promise<T>): Promise<T> => {
    while (busy) await busy;
    const reply = request();
    underWay.add(reply);
    return reply.finally(() => underWay.delete(reply));
  };
  const client = new Proxy(real.client, {
    get:
      (target, name: Exclude<keyof Client, 'why'>) =>
      (...args: never[]) =>
        whenUp(() => Reflect.apply(Reflect.get(target, name), target, args) as Promise<unknown>),
  });
  const alone: SteadyCluster['alone'] = async (work) => {
    while (busy) await busy;
    await (busy = Promise.allSettled(underWay)
      .then(() => work(real))
      .finally(() => (busy = undefined)));
  };
  return {
    ...real,
    client,
    kubectl: (...args) => whenUp(() => real.kubectl(...args)),
    restartApiServer: () => alone(() => real.restartApiServer()),
    alone,
  };
}
