import { isOutcomeUnknown } from '../client/errors.js';
import {
  type Change,
  type Gateway,
  type Premise,
  type Proposal,
  RECONCILE,
} from '../client/writes.js';
import { isHeld } from '../support/errors.js';
import type { Logger } from '../support/logger.js';
import { getOrCreate } from '../values/maps.js';
import type { Brake } from './brakes.js';
import type { Recorder } from './record.js';
import { Registry } from './registry.js';

/** A live read contradicted what a change was decided on. */
export class Outdated extends Error {}

/** Takes changes in place of their being sent. It decides whether their `prepare` runs. */
export interface Sink extends Gateway {
  list(proposal: Pick<Proposal<unknown>, 'change' | 'why'>): void;
}

interface Links {
  readonly brake?: Brake;
  readonly sink?: Sink;
  readonly signal: AbortSignal;
  /** The fence. Whoever waits or retries within `send` checks it again. */
  readonly assertAllowed?: () => void;
  readonly record: Recorder;
  readonly log: Logger;
}

/** The one way for the changes of a reconcile: register, confirm, brake, sink, fence, send, record. */
export class Gate implements Gateway {
  readonly #links: Links;
  readonly #registry = new Registry();
  #confirmations: Map<Premise, Promise<boolean>> | undefined;
  #overruling: Error | undefined;

  constructor(links: Links) {
    this.#links = links;
  }

  get isOverruled(): boolean {
    return this.#overruling !== undefined;
  }

  /** Refuses all further changes, and makes this the reconcile's result, even if it is caught. */
  overrule(error: Error): void {
    this.#overruling ??= error;
  }

  /** Runs the reconcile, and ends only when all the changes that it started have. */
  async during<T>(reconcile: () => T | Promise<T>): Promise<T> {
    let isComplete = false;
    try {
      const outcome = await reconcile();
      isComplete = !this.#overruling;
      if (this.#overruling) throw this.#overruling;
      return outcome;
    } catch (error) {
      isComplete = !this.#overruling && isHeld(error);
      throw this.#overruling ?? error;
    } finally {
      await this.#registry.close();
      if (isComplete) this.#links.brake?.settle();
    }
  }

  pass<T>(proposal: Proposal<T>): Promise<T | undefined> {
    return this.#registry.register(async () => {
      const { sink, record, log } = this.#links;
      if (proposal.why.provided) await this.#confirm(proposal.why.provided, proposal);
      const giveBack = this.#admit(proposal);
      const undo = (error: unknown): never => {
        giveBack?.();
        throw error;
      };
      if (sink) return sink.pass(proposal).catch(undo);
      if (proposal.prepare) await proposal.prepare().catch(undo);
      try {
        this.#links.assertAllowed?.();
        const result = await proposal.send();
        record(proposal, log);
        return result;
      } catch (error) {
        if (isOutcomeUnknown(error)) record(proposal, log, 'unknown');
        else giveBack?.();
        throw error;
      }
    });
  }

  /** For a change that the caller makes by itself. */
  announce(change: Change): void {
    const { sink, assertAllowed, record, log } = this.#links;
    const proposal = { change, why: RECONCILE };
    this.#registry.assertOpen();
    this.#admit(proposal);
    if (sink) return sink.list(proposal);
    assertAllowed?.();
    record(proposal, log);
  }

  async #confirm(premise: Premise, { live, why }: Proposal<unknown>): Promise<void> {
    this.#confirmations ??= new Map();
    try {
      if (!(await getOrCreate(this.#confirmations, premise, () => premise(live))))
        this.overrule(new Outdated(`a live read no longer supports the reason ${why.reason}`));
    } catch (error) {
      // Nothing was sent, so the controller must not report this as the change's failure.
      this.overrule(error as Error);
    }
  }

  #admit(proposal: Parameters<Brake['apply']>[0]): ReturnType<Brake['apply']> {
    if (this.#overruling) throw this.#overruling;
    this.#links.signal.throwIfAborted();
    return this.#links.brake?.apply(proposal);
  }
}
