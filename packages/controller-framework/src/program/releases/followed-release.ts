import type { FeatureGates } from '../../manager/gates.js';
import type { ReleaseTable } from '../../manager/release-table.js';
import type { Instruments } from '../../support/instruments.js';
import { Latch } from '../../support/latch.js';
import { waitAtMost, whenAborted } from '../../support/signals.js';
import { isEqual } from '../../values/compare.js';
import { type Behaviour, behaviourOf, type Known, releaseFor } from './behaviour.js';
import { formatRelease, type Release } from './release.js';
import { reportRelease } from './report.js';
import type { ServerRelease } from './server-release.js';

const FIRST_ANSWER_MS = 2000;

interface Parts {
  readonly table: ReleaseTable;
  readonly emulated: Release | undefined;
  readonly named: FeatureGates;
  readonly server: ServerRelease;
  readonly ownVersion: string;
  readonly instruments: Instruments;
  readonly signal: AbortSignal;
}

/** The release that a program behaves as, which moves with that of the API servers. */
export class FollowedRelease {
  readonly #parts: Parts;
  #firstAsked: Promise<void> | undefined;
  #outdated = new AbortController();
  #known: Known;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#known = { server: undefined, emulated: parts.emulated };
  }

  get known(): Known {
    return this.#known;
  }

  /** Such as `1.34`. */
  get name(): string {
    return formatRelease(releaseFor(this.#known));
  }

  get behaviour(): Behaviour {
    return behaviourOf(this.#parts.table, this.#known, this.#parts.named);
  }

  /** Aborts once `behaviour` is no longer what it is now. */
  get outdated(): AbortSignal {
    return this.#outdated.signal;
  }

  /** Why no controller may run yet. */
  get problem(): string | undefined {
    return this.#known.emulated ? undefined : this.#parts.server.problem;
  }

  async ask(): Promise<void> {
    const { server, signal } = this.#parts;
    await (this.#firstAsked ??= server.ask(signal));
    this.#update();
  }

  /** Like `ask`, but a server that hangs delays neither the check of the flags nor the probes. */
  askBriefly(): Promise<void> {
    return waitAtMost(this.#parts.instruments.clock, FIRST_ANSWER_MS, this.ask());
  }

  /** For a command, since someone waits for that. */
  assertAnswered(): void {
    const { server, emulated, signal } = this.#parts;
    signal.throwIfAborted();
    if (!emulated && server.failure !== undefined)
      throw new Error(`cannot read the API server's version: ${server.failure}`);
  }

  /** Follows the API servers until the program ends. Resolves at that, or once one has answered. */
  async follow(): Promise<void> {
    const { server, ownVersion, instruments, signal } = this.#parts;
    const answered = new Latch();
    let reported: Known | undefined;
    const onAsked = (): void => {
      this.#update();
      if (this.problem !== undefined) return;
      if (reported !== this.#known)
        reportRelease((reported = this.#known), ownVersion, instruments);
      answered.set();
    };
    void this.ask().then(() => server.follow(signal, onAsked));
    await Promise.race([answered.untilSet(), whenAborted(signal)]);
  }

  #update(): void {
    const { server } = this.#parts;
    if (server.release === this.#known.server) return;
    const before = this.behaviour;
    this.#known = { ...this.#known, server: server.release };
    const { release, keptOff } = this.behaviour;
    if (release !== before.release || !isEqual(keptOff, before.keptOff)) {
      this.#outdated.abort();
      this.#outdated = new AbortController();
    }
  }
}
