import { isConflict } from '../client/errors.js';
import { type ClientSettings, readBack, sendWrite } from '../client/writer.js';
import { type Change, changeOf, type Proposal, type Write } from '../client/writes.js';
import { Namespace } from '../kinds/core.js';
import { type Kind, resourceName } from '../kinds/kind.js';
import { applyMergePatch, mergePatchBetween } from '../values/merge-patch.js';
import { type KubeObject, keyOf, type ObjectName } from '../values/object.js';
import { estimate, type Forecast, isApply, update } from './estimate.js';
import type { Sink } from './gate.js';
import { objectsBehind } from './record.js';
import type { Rights } from './rights.js';

const BUILDS_ON_PLAN = 'it builds on an earlier step of this plan';
const MOVED = 'the object changed while it was planned';

export interface PlannedChange extends Change {
  readonly reason?: string;
  /** The objects behind the reason, each as `Kind namespace/name`. */
  readonly objects?: readonly string[];
  /** Why the API server did not confirm this result. */
  readonly estimate?: string;
}

export interface Findings {
  list(change: PlannedChange): void;
  warn(subject: string, message: string): void;
}

/** Lists the changes of one reconcile, and answers each write as the API server would. */
export class PlanSink implements Sink {
  readonly #settings: ClientSettings;
  /** Objects as this reconcile's earlier writes would have left them. */
  readonly #planned = new Map<string, KubeObject | undefined>();
  /** Those that it would have created or deleted, of which the server has a wrong idea. */
  readonly #unreal = new Set<string>();

  constructor(
    { requester, reader = requester, signal }: ClientSettings,
    private readonly rights: Rights,
    private readonly findings: Findings,
  ) {
    // Someone waits for a plan, so its requests are outside the rate limit.
    this.#settings = { requester: reader, signal };
  }

  list({ change, why }: Pick<Proposal<unknown>, 'change' | 'why'>, estimate?: string): void {
    this.findings.list({ ...change, reason: why.reason, objects: objectsBehind(why), estimate });
  }

  async pass<T>(proposal: Proposal<T>): Promise<T | undefined> {
    const { write, why, prepare } = proposal;
    await prepare?.();
    if (!write) {
      this.list(proposal);
      return undefined;
    }
    const id = idOf(write.kind, write.name);
    const { change, reply, doubt } = await this.#forecast(write, id);
    if (change) this.list({ change, why }, doubt);
    else if (doubt && isApply(write)) {
      const { resource, name } = changeOf(write);
      this.findings.warn(`${resource} ${name}`, `an apply may remove fields; ${doubt}`);
    }
    if (write.method !== 'POST' || !write.subresource) {
      if (change && change.action !== 'update') this.#unreal.add(id);
      this.#planned.set(id, write.method === 'DELETE' ? undefined : (reply as KubeObject));
    }
    return reply as T;
  }

  async #forecast(write: Write, id: string): Promise<Forecast & { doubt?: string }> {
    const stored = write.method === 'POST' ? undefined : await readBack(this.#settings, write);
    const current = this.#planned.has(id) ? this.#planned.get(id) : stored;
    const { clock } = this.#settings.requester.connection.instruments;
    const estimated = estimate(write, current, clock.now());
    const namespace = idOf(Namespace, { name: write.name.namespace ?? '' });
    const doubt =
      this.#unreal.has(id) || this.#unreal.has(namespace)
        ? BUILDS_ON_PLAN
        : await this.rights.obstacleTo(write, stored !== undefined);
    if (doubt) return { ...estimated, doubt };

    let reply: KubeObject;
    try {
      reply = (await sendWrite(this.#settings, asDryRun(write))) as KubeObject;
    } catch (error) {
      // An apply's conflict is with another manager of its fields, and would stay.
      if (isConflict(error) && !isApply(write)) return { ...estimated, doubt: MOVED };
      throw error;
    }
    if (write.method === 'DELETE' || write.subresource === 'scale') return estimated;
    if (!stored || !current)
      return {
        ...estimated,
        reply: applyMergePatch(reply, { metadata: { resourceVersion: '0' } }),
      };
    if (reply.metadata.resourceVersion !== stored.metadata.resourceVersion)
      return { ...estimated, doubt: MOVED };
    return update(write, current, applyMergePatch(current, mergePatchBetween(stored, reply) ?? {}));
  }
}

function idOf(kind: Kind, name: ObjectName): string {
  return `${resourceName(kind)} ${keyOf(name)}`;
}

/** The server ignores the query of a DELETE that has a body. */
function asDryRun(write: Write): Write {
  const query = { ...write.query, dryRun: 'All' };
  return write.method === 'DELETE'
    ? { ...write, query, body: { ...(write.body as object), dryRun: ['All'] } }
    : { ...write, query };
}
