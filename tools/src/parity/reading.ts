import type { Kind, KubeObject } from '@outtree/controller-framework';
import * as kinds from '@outtree/controller-framework/kinds';
import type { Account } from './account.js';
import { referredTo } from './identities.js';
import type { Json, Scenario, Stage } from './suite.js';

const TEMPLATES = [kinds.ReplicaSet, kinds.ControllerRevision];
/** The kinds that explain a kind's hashes, and its UIDs that stand outside a reference. */
const EXPLAINED_BY: Readonly<Record<string, readonly Kind[]>> = {
  Deployment: TEMPLATES,
  Pod: TEMPLATES,
  Secret: [kinds.ServiceAccount],
  StatefulSet: TEMPLATES,
};

/** One side's state, as the servers gave it. */
export interface Reading {
  /** Those of the compared kinds, and of the kinds that they refer to. */
  readonly objects: readonly (KubeObject & Json)[];
  readonly events: readonly kinds.Event[];
  readonly account?: Account;
  /** A moment after all was read. */
  readonly now: number;
}

export async function read(
  { client, cloud }: Stage,
  { compare }: Scenario,
  namespace: string,
): Promise<Reading> {
  const list = async (wanted: readonly Kind[]): Promise<(KubeObject & Json)[]> =>
    (await Promise.all(wanted.map((kind) => client.list(kind, { namespace })))).flat() as never;
  const first = [...new Set(compare.flatMap((kind) => [kind, ...(EXPLAINED_BY[kind.kind] ?? [])]))];
  const objects = await list(first);
  const referred = new Set(referredTo(objects));
  const others = Object.values<Kind>(kinds).filter(
    (kind) =>
      (referred.has(kind.kind) || referred.has(kind.plural)) &&
      !first.some((listed) => listed.kind === kind.kind),
  );
  const namespaces = compare.every((kind) => kind.namespaced)
    ? [namespace]
    : [namespace, 'default'];
  const events = await Promise.all(
    namespaces.map((each) => client.list(kinds.Event, { namespace: each })),
  );
  return {
    objects: [...objects, ...(await list(others))],
    events: events.flat(),
    account: cloud && { inventory: await cloud.aws.inventory(), machines: cloud.machines },
    now: Date.now(),
  };
}
