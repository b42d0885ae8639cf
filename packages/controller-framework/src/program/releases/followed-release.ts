import type { FeatureGates } from '../../manager/gates.js';
import type { Instruments } from '../../support/instruments.js';
import { waitAtMost, whenAborted } from '../../support/signals.js';
import { isEqual } from '../../values/compare.js';
import { type Behaviour, behaviourOf, type Known, type ReleaseTable } from './behaviour.js';
import type { Release } from './release.js';
import { reportRelease } from './report.js';
import type { ServerRelease } from './server-release.js';

/** Past this, the flags are checked and the probes are served without an answer. */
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
  readonly #answered = new AbortController();
  #outdated = new AbortController();
  #known: Known;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#known = { server: undefined, emulated: parts.emulated };
  }

  get known(): Known {
    return this.#known;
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
    return this.#parts.server.problem;
  }

  /** For a command. It rejects if no API server answers. */
  async read(): Promise<void> {
    const { server, signal } = this.#parts;
    await server.ask(signal);
    signal.throwIfAborted();
    if (server.problem !== undefined)
      throw new Error(`cannot read the API server's version: ${server.problem}`);
    this.#update();
  }

  /** Begins to follow the API servers, and gives them a moment for their first answer. */
  async follow(): Promise<void> {
    const { server, instruments, signal } = this.#parts;
    const first = server.ask(signal);
    void first.then(() => server.follow(signal, () => this.#update()));
    await waitAtMost(instruments.clock, FIRST_ANSWER_MS, first);
  }

  async untilAnswered(): Promise<void> {
    await whenAborted(AbortSignal.any([this.#answered.signal, this.#parts.signal]));
  }

  #update(): void {
    const { server, ownVersion, instruments } = this.#parts;
    if (this.#answered.signal.aborted && server.release === this.#known.server) return;
    const before = this.behaviour;
    this.#known = { ...this.#known, server: server.release };
    reportRelease(this.#known, ownVersion, instruments);
    const { release, keptOff } = this.behaviour;
    if (release !== before.release || !isEqual(keptOff, before.keptOff)) {
      this.#outdated.abort();
      this.#outdated = new AbortController();
    }
    this.#answered.abort();
  }
}
