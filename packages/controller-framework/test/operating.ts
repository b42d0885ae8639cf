import { beforeAll, beforeEach, expect, onTestFinished } from 'vitest';
import { defineController, type Setup, type SetupResult } from '../src/index.js';
import {
  type ApiProxy,
  borrowCluster,
  FakeClock,
  runControllers,
  startApiProxy,
  type TestCluster,
} from '../src/testing/index.js';
import { installWidgets, Widget } from './widgets.js';

/** A cluster with widgets behind a proxy, and a namespace for each test. */
export function useWidgets() {
  const world = {
    cluster: undefined as unknown as TestCluster,
    proxy: undefined as unknown as ApiProxy,
    namespace: '',
    add: (spec: Widget['spec'] = {}, name = 'w') =>
      world.cluster.client.create(Widget, { metadata: { namespace: world.namespace, name }, spec }),
    widget: (name = 'w') => world.cluster.client.get(Widget, { namespace: world.namespace, name }),
    edit: async (patch: object) =>
      world.cluster.client.patch(Widget, (await world.widget())!, patch),
    /** The program's writes since the last call. */
    writes: () =>
      world.proxy.requests
        .splice(0)
        .filter(({ verb, resource }) => !/get|list|watch/.test(verb) && resource !== 'events')
        .map(({ verb, resource, subresource = '' }) => `${verb} ${resource} ${subresource}`.trim()),
    async run(setup: (setup: Setup) => SetupResult, clock = new FakeClock()) {
      const running = runControllers(
        world.cluster,
        [defineController({ name: 'subject', setup })],
        {
          args: [`--kubeconfig=${world.proxy.kubeconfigFor()}`, '-v=4'],
          clock,
        },
      );
      onTestFinished(() => running.stop().then(() => undefined));
      const runs = (name = 'w') =>
        running
          .output()
          .split('\n')
          .filter(
            (line) =>
              /"Reconcile(d| failed)"|Lost a race/.test(line) &&
              line.includes(`"${world.namespace}/${name}"`),
          ).length;
      await expect.poll(() => running.output()).toContain('Started controller');
      return {
        ...running,
        output: () => running.output(),
        clock,
        runs,
        /** Resolves once the loop has seen all that was written before. */
        caughtUp: async () => {
          const name = `marker-${Math.random().toString(36).slice(2)}`;
          await world.add({ isMarker: true }, name);
          await expect.poll(() => runs(name)).toBeGreaterThan(0);
        },
      };
    },
  };
  beforeAll(async () => {
    world.cluster = await borrowCluster();
    world.proxy = await startApiProxy(world.cluster);
    await installWidgets(world.cluster);
    return () => world.cluster.stop();
  });
  beforeEach(async () => {
    world.namespace = await world.cluster.createNamespace();
    world.proxy.requests.length = 0;
  });
  return world;
}
