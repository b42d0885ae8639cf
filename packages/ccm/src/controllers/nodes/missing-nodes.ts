import {
  CloudError,
  type Instances,
  type InstanceState,
  RetryLaterError,
} from '@outtree/cloud-provider-api';
import {
  type Context,
  getOrCreate,
  type Hold,
  mapConcurrently,
  remainingWait,
  type Store,
} from '@outtree/controller-framework';
import { callFor } from '../../cloud.js';
import { isMissing, missingLimit } from './fate.js';
import { isReady, type NodeView } from './view.js';

const QUESTIONS_AT_ONCE = 100;

interface Answers {
  readonly missing: NodeView[];
  readonly errors: unknown[];
}

interface Survey {
  readonly answers: Promise<Answers>;
  endedAt: number;
}

/** The Nodes of whose machines the cloud has no record, and whether they are too many to believe. */
export class MissingNodes {
  /** By UID, for Nodes that are not ready: when the cloud first said so. */
  readonly #since = new Map<string, number>();
  #survey: Survey | undefined;

  constructor(
    private readonly nodes: Store<NodeView>,
    private readonly instances: Instances,
    private readonly times: { readonly graceMs: number; readonly periodMs: number },
  ) {
    nodes.subscribe((before, after) => {
      if (before && (!after || isReady(after))) this.#since.delete(before.metadata.uid);
    });
  }

  /** Takes the cloud's answer. True if it repeats a `not-found` of an earlier check. */
  note({ metadata: { uid } }: NodeView, state: InstanceState, context: Context): boolean {
    if (state !== 'not-found') {
      this.#since.delete(uid);
      return false;
    }
    const since = getOrCreate(this.#since, uid, () => context.clock.monotonic());
    return remainingWait(context, since, this.times.periodMs / 2) === 0;
  }

  /** Whether the cloud would have said `terminated` if the machine had come to an ordinary end. */
  leavesRecord(node: NodeView): boolean {
    return !this.instances.endsWithoutRecord?.(node);
  }

  /** Ready Nodes count too: a cloud that does not know them is no witness for the others. */
  async hold(context: Context): Promise<Hold | undefined> {
    const recorded = this.nodes.list().filter((node) => this.leavesRecord(node));
    const limit = missingLimit(this.nodes.size);
    const known = recorded.filter(
      (node) => this.#since.has(node.metadata.uid) && this.#isMissing(node, 'not-found', context),
    );
    const { missing = [], errors = [] } =
      known.length > limit ? {} : await this.#surveyed(recorded, context);
    const { size } = new Set([...known, ...missing].map(({ metadata }) => metadata.uid));
    const cause = `the cloud has no record of the machines of more than ${limit} Nodes`;
    if (size > limit) return { cause, together: true };
    // The Nodes that got no answer may be missing too.
    if (size + errors.length > limit) throw errors[0];
    return undefined;
  }

  /** One survey serves all who ask in a period. */
  #surveyed(nodes: readonly NodeView[], context: Context): Promise<Answers> {
    const { clock } = context;
    if (this.#survey && clock.monotonic() - this.#survey.endedAt < this.times.periodMs)
      return this.#survey.answers;
    const survey: Survey = {
      answers: this.#askAbout(nodes, context).finally(() => (survey.endedAt = clock.monotonic())),
      endedAt: Infinity,
    };
    return (this.#survey = survey).answers;
  }

  async #askAbout(nodes: readonly NodeView[], context: Context): Promise<Answers> {
    const call = { ...callFor(context), warn: (): void => undefined };
    const answers: Answers = { missing: [], errors: [] };
    await mapConcurrently(nodes, QUESTIONS_AT_ONCE, async (node) => {
      try {
        if (this.#isMissing(node, await this.instances.state(node, call), context))
          answers.missing.push(node);
      } catch (error) {
        // The provider's own errors are about one Node, such as its bad provider ID.
        if (!(error instanceof CloudError) || error instanceof RetryLaterError)
          answers.errors.push(error);
      }
    });
    return answers;
  }

  #isMissing(node: NodeView, state: InstanceState, { clock }: Context): boolean {
    return isMissing(node, { state, now: clock.now(), graceMs: this.times.graceMs });
  }
}
