import type { Site } from '../changes/brakes.js';
import type { Sink } from '../changes/gate.js';
import { isApply } from '../changes/estimate.js';
import { ApiError, isForbidden } from '../client/errors.js';
import { type ClientSettings, readBack } from '../client/writer.js';
import type { Proposal, Write } from '../client/writes.js';
import { unsent } from '../support/errors.js';
import { type KubeObject, keyOf } from '../values/object.js';
import { refusalOf } from './refusals.js';
import type { Shadow } from './shadow.js';
import { remainderOf, type Wish, wishOf } from './wish.js';

/**
 * The sink of one reconcile in a shadow. It refuses each change that is still to be made, where a
 * plan fakes a reply, so that the controller never remembers a write that did not happen.
 */
export class Trial implements Sink {
  readonly #wishes = new Map<string, Wish>();
  /** The changes that the live manager made between our reading the cache and asking for them. */
  readonly #overtaken = new Set<string>();

  constructor(
    private readonly shadow: Shadow,
    private readonly site: Site,
    private readonly subject: KubeObject | undefined,
    private readonly settings: ClientSettings,
  ) {}

  get hasRefused(): boolean {
    return this.#wishes.size > 0;
  }

  get recheckMs(): number {
    return this.shadow.patienceMs / 2;
  }

  list(proposal: Pick<Proposal<unknown>, 'change' | 'why'>): never {
    throw this.#refuse(wishOf(proposal));
  }

  async pass<T>(proposal: Proposal<T>): Promise<T> {
    const { write, target } = proposal;
    if (!write || (write.method === 'POST' && write.subresource)) return this.list(proposal);
    // After a refusal, a write to the key's own object may only report that.
    if (this.hasRefused && this.#isSubject(write)) throw unsent();

    const stored = await this.#read(write, target);
    const { clock } = this.settings.requester.connection.instruments;
    const error = objectionTo(write, target, stored);
    const change = error ? undefined : remainderOf(write, stored, clock.now());
    if (change)
      throw this.#refuse(wishOf({ ...proposal, change }, stored), write.method === 'DELETE');
    if (!isApply(write) && stored?.metadata.resourceVersion !== target?.metadata.resourceVersion)
      this.#overtaken.add(wishOf(proposal).id);
    if (error) throw error;
    return stored as T;
  }

  /** A reconcile that is not complete may have wanted more, so what it left out is no agreement. */
  end({ isComplete }: { isComplete: boolean }): Promise<void> {
    return this.shadow.note(this.site, {
      wishes: [...this.#wishes.values()],
      overtaken: this.#overtaken,
      isComplete,
      refusal: () => refusalOf(this.settings, this.subject),
    });
  }

  #refuse(wish: Wish, isRemoval = false): Error {
    if (!this.#wishes.has(wish.id)) this.#wishes.set(wish.id, wish);
    return unsent({ isRemoval });
  }

  #isSubject({ kind, name }: Write): boolean {
    return kind.kind === this.subject?.kind && keyOf(name) === keyOf(this.subject);
  }

  async #read(write: Write, target: KubeObject | undefined): Promise<KubeObject | undefined> {
    if (write.generateName) return undefined;
    return readBack(this.settings, write).catch((error: unknown) => {
      if (!isForbidden(error)) throw error;
      // What a PUT calls its target is the new object.
      return write.method === 'PUT' ? Promise.reject(error as Error) : target;
    });
  }
}

/** What the API server would answer if the object is not the one that the write expects. */
function objectionTo(
  write: Write,
  target: KubeObject | undefined,
  stored: KubeObject | undefined,
): ApiError | undefined {
  const details = { name: write.name.name, kind: write.kind.plural };
  const objection = (code: number, reason: string, state: string): ApiError =>
    new ApiError(code, {
      code,
      reason,
      details,
      message: `${details.kind} "${details.name}" ${state}`,
    });
  if (write.method === 'POST') return stored && objection(409, 'AlreadyExists', 'already exists');
  const isThere = stored && (!target?.metadata.uid || target.metadata.uid === stored.metadata.uid);
  return isThere || isApply(write) ? undefined : objection(404, 'NotFound', 'not found');
}
