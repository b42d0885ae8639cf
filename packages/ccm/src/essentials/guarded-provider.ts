import type { LoadBalancers, Routes } from '@outtree/cloud-provider-api';
import { type Clock, defineController, type Logger } from '@outtree/controller-framework';
import { type Cloud, type CloudController, readOnlyCall } from '../cloud.js';
import { nodesIn } from '../controllers/nodes/view.js';
import { Guard } from './guard.js';

interface Host {
  readonly clock: Clock;
  readonly log: Logger;
  readonly addController: (controller: CloudController) => void;
  readonly onExit: (cleanUp: () => void) => void;
}

type Provider = Cloud['provider'];

/** Names each optional member too, so that a new one cannot be left out. */
type Whole<T> = T & Record<keyof T, unknown>;

/** The same provider, which changes no load balancer or route while its essential checks fail. */
export function guarded(provider: Provider, host: Host): Provider {
  const { instances, zones, instanceTags, loadBalancers, routes, volumes, diagnostics, orphans } =
    provider;
  const check = diagnostics?.checkEssentials?.bind(diagnostics);
  if (!check) return provider;
  const stop = new AbortController();
  host.onExit(() => stop.abort());
  const call = readOnlyCall(stop.signal, host.log);
  const guard = new Guard(async (nodes) => check(nodes, call), host, stop.signal);
  host.addController(
    defineController({
      name: 'cloud-checks',
      setup({ cache, addReadinessCheck }) {
        addReadinessCheck('cloud', () => guard.problem);
        // No loop, since a loop runs only on the leader.
        void guard.watch(nodesIn(cache));
        return [];
      },
    }),
  );
  return {
    instances,
    zones,
    instanceTags,
    volumes,
    diagnostics,
    orphans,
    loadBalancers: loadBalancers && guardLoadBalancers(loadBalancers, guard),
    routes: routes && guardRoutes(routes, guard),
  };
}

function guardLoadBalancers(inner: LoadBalancers, guard: Guard): Whole<LoadBalancers> {
  return {
    statesDoubts: inner.statesDoubts,
    serves: inner.serves?.bind(inner),
    nodeLabelsOf: inner.nodeLabelsOf?.bind(inner),
    get: inner.get.bind(inner),
    ensure: behind(guard, inner.ensure.bind(inner)),
    updateBackends: inner.updateBackends && behind(guard, inner.updateBackends.bind(inner)),
    delete: behind(guard, inner.delete.bind(inner)),
  };
}

function guardRoutes(inner: Routes, guard: Guard): Whole<Routes> {
  return {
    ipFamilies: inner.ipFamilies,
    list: inner.list.bind(inner),
    create: behind(guard, inner.create.bind(inner)),
    delete: behind(guard, inner.delete.bind(inner)),
  };
}

function behind<Args extends unknown[], Result>(
  guard: Guard,
  method: (...args: Args) => Promise<Result>,
): (...args: Args) => Promise<Result> {
  return async (...args) => {
    await guard.assertTrusted();
    return method(...args);
  };
}
