import { type CloudNode, type Finding, RetryLaterError } from '@outtree/cloud-provider-api';
import { type Clock, type Logger, messageOf, type Store } from '@outtree/controller-framework';
import type { NodeView } from '../controllers/nodes/view.js';
import {
  afterNoAnswer,
  allowsChanges,
  isOpen,
  NO_VERDICT,
  type Verdict,
  verdictOn,
} from './verdict.js';

const PERIOD_MS = 60_000;
const RETRY_MS = 5000;
const AWAIT_NODES_MS = 100;

/** Keeps the verdict of the provider's essential checks current, on a standby too. */
export class Guard {
  #verdict: Verdict = NO_VERDICT;
  #nodes: Store<NodeView> | undefined;
  #checking: Promise<void> | undefined;
  #checkedAt = -Infinity;

  constructor(
    private readonly check: (nodes: readonly CloudNode[]) => Promise<Finding[]>,
    private readonly instruments: { readonly clock: Clock; readonly log: Logger },
    private readonly stopped: AbortSignal,
  ) {}

  get problem(): string | undefined {
    return this.#verdict.problem;
  }

  /** Resolves when the program stops, or when a later call brings another store. */
  async watch(nodes: Store<NodeView>): Promise<void> {
    const { clock } = this.instruments;
    this.#nodes = nodes;
    while (!this.stopped.aborted && this.#nodes === nodes) {
      const isDue = this.problem ?? clock.monotonic() - this.#checkedAt >= PERIOD_MS;
      const { synced } = nodes;
      if (synced && isDue) await this.#refresh(nodes);
      await clock.sleep(synced ? RETRY_MS : AWAIT_NODES_MS, this.stopped).catch(() => undefined);
    }
  }

  /** A command watches no Nodes, and is let through. */
  async assertTrusted(): Promise<void> {
    if (!this.#nodes) return;
    if (isOpen(this.#verdict)) await this.#refresh(this.#nodes);
    if (allowsChanges(this.#verdict)) return;
    const message = `no load balancer or route is changed until this is put right: ${this.problem ?? ''}`;
    throw new RetryLaterError(message, 2 * RETRY_MS);
  }

  #refresh(nodes: Store<NodeView>): Promise<void> {
    const { clock, log } = this.instruments;
    return (this.#checking ??= this.check(nodes.list())
      .then(verdictOn, (error: unknown) => afterNoAnswer(this.#verdict, messageOf(error)))
      .then((verdict) => {
        const { standing, problem: cause } = verdict;
        if (standing === 'failed' && cause !== this.problem)
          log.warn('Changing no load balancer or route', { cause });
        this.#verdict = verdict;
        this.#checkedAt = clock.monotonic();
        this.#checking = undefined;
      }));
  }
}
