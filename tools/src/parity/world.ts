import type { Kind } from '@outtree/controller-framework';
import { Event, Namespace, ServiceAccount } from '@outtree/controller-framework/kinds';
import { waitFor } from '@outtree/controller-framework/testing';
import type { Side } from './side.js';
import type { World } from './suite.js';

const UNTIL_TIMEOUT_MS = 120_000;
const LOST_EVENT_MS = 20_000;

interface WorldParts {
  readonly namespace: string;
  readonly needsAccount: boolean;
  /** A manager that is killed loses events, so none is waited for long. */
  readonly losesEvents: boolean;
  readonly checkpoint: (label: string) => Promise<void>;
  /** Aborts when the run is given up. */
  readonly signal: AbortSignal;
}

export async function createWorld(
  side: Side,
  { namespace, needsAccount, losesEvents, checkpoint, signal }: WorldParts,
): Promise<World> {
  const { client, cluster } = side.stage;
  const nameOf = (kind: Kind, name: string): { name: string; namespace?: string } =>
    kind.namespaced ? { namespace, name } : { name };
  const world: World = {
    ...side.stage,
    namespace,
    checkpoint,
    get: (kind, name) => client.get(kind, nameOf(kind, name)),
    list: (kind) => client.list(kind, { namespace }),
    async patch(kind, name, patch, subresource) {
      await client.patch(
        kind,
        await world.until(`${kind.kind} ${name}`, () => world.get(kind, name)),
        patch,
        { subresource },
      );
    },
    kubectl: (...args) => cluster.kubectl(`--namespace=${namespace}`, ...args),
    until: (what, probe) =>
      waitFor(what, probe, { timeoutMs: UNTIL_TIMEOUT_MS, signal }) as Promise<never>,
    async untilEvent(reason, name) {
      const givesUpAt = losesEvents ? performance.now() + LOST_EVENT_MS : Infinity;
      const isIt = (event: Event): boolean =>
        event.reason === reason &&
        (name ?? event.involvedObject.name) === event.involvedObject.name;
      await world.until(
        `the event ${reason}`,
        async () => (await world.list(Event)).some(isIt) || performance.now() > givesUpAt,
      );
    },
    async restartManager({ flags, whileDown } = {}) {
      await side.stopManager();
      await whileDown?.();
      await side.startManager(flags);
    },
  };
  await client.create(Namespace, { metadata: { name: namespace } });
  if (needsAccount)
    await world.until('the default ServiceAccount', () => world.get(ServiceAccount, 'default'));
  return world;
}
