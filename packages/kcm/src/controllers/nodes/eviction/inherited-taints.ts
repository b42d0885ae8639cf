import {
  annotationOf,
  changed,
  type Clock,
  type Context,
  keyOf,
  type Loop,
  reconcile,
  type Store,
  timestamp,
} from '@outtree/controller-framework';
import { Node } from '@outtree/controller-framework/kinds';
import type { NodeView } from '../../../views/nodes.js';
import type { PodView } from '../../../views/pods.js';
import { isEvicting, readiness } from '../lifecycle/marks.js';
import { type EvictionPolicy, isCounted, surveyZones, zoneOf } from '../lifecycle/zones.js';
import { datedEnd } from './toleration.js';

/** When a manager began to give the Node its hearing, so that the next need not begin again. */
const HEARING_SINCE = 'outtree.io/eviction-held-since';

/**
 * When the hearing of a Node began, for a manager that starts now. One that should have ended long
 * ago was cut short by an outage, in which the Node may have recovered.
 */
export function hearingSince(recorded: string | undefined, now: number, hearingMs: number): number {
  const since = Date.parse(recorded ?? '');
  return since <= now && now - since <= 2 * hearingMs ? since : now;
}

interface Inheritance {
  readonly hearingSince: number;
  /** Whether the hearing puts off an eviction, which makes it worth a write. */
  holdsPods: boolean;
}

/**
 * The taints of Nodes that failed before this manager led, whose tolerations count from their
 * dates. A manager cannot tell a restart from the end of an outage, after which an old taint may be
 * about to go. So each Node first gets a hearing, in which no date evicts a pod.
 */
export class InheritedTaints {
  /** Keeps each Node's annotation. */
  readonly recorder: Loop;
  readonly #isAllDark: () => boolean;
  /** By the Node's UID. */
  readonly #inherited = new Map<string, Inheritance>();
  /** The wall clock less the monotonic one, read once so that a later step moves no deadline. */
  #offset = 0;

  constructor(
    private readonly nodes: Store<NodeView>,
    private readonly clock: Clock,
    private readonly hearingMs: number,
  ) {
    const byHealth = nodes.index((node) =>
      isCounted(node) ? (readiness(node) === 'True' ? 'up' : 'down') : undefined,
    );
    this.#isAllDark = () => byHealth.count('up') === 0 && byHealth.count('down') > 0;
    nodes.subscribe((before, after) => this.#forgetLifted(before, after));
    this.recorder = reconcile(nodes)
      .named('noexec_taint_node')
      .when(changed(isEvicting))
      .with((node, context) => this.#record(node, context));
  }

  /** For the moment at which this manager begins to lead. */
  takeOver(policy: EvictionPolicy): void {
    const now = this.clock.now();
    this.#offset = now - this.clock.monotonic();
    this.#inherited.clear();
    const nodes = this.nodes.list();
    const { zones, allDark } = surveyZones(nodes, policy);
    for (const node of nodes) {
      // Where evictions are being held back, no date may hurry them.
      if (!isEvicting(node) || allDark || zones.get(zoneOf(node))?.partlyDown) continue;
      const since = hearingSince(annotationOf(node, HEARING_SINCE), now, this.hearingMs);
      this.#inherited.set(node.metadata.uid, { hearingSince: since, holdsPods: false });
    }
  }

  /** When an inherited taint evicts the pod, on the monotonic clock. It may be never. */
  endFor(pod: PodView, node: NodeView | undefined): number {
    const inheritance = node && this.#inherited.get(node.metadata.uid);
    if (!inheritance) return Infinity;
    const end = datedEnd(pod, node);
    const heardAt = inheritance.hearingSince + this.hearingMs;
    if (end < heardAt && !inheritance.holdsPods) {
      inheritance.holdsPods = true;
      this.recorder.add(keyOf(node));
    }
    return Math.max(end, heardAt) - this.#offset;
  }

  #forgetLifted(before: NodeView | undefined, after: NodeView | undefined): void {
    // The fault is then more likely the control plane's, and the taints are about to be lifted.
    if (this.#isAllDark()) this.#inherited.clear();
    if (before && !(after && isEvicting(after))) this.#inherited.delete(before.metadata.uid);
  }

  async #record(node: NodeView, { client }: Context): Promise<void> {
    const inheritance = this.#inherited.get(node.metadata.uid);
    if (isEvicting(node) && !inheritance?.holdsPods) return;
    const wanted = inheritance ? timestamp(inheritance.hearingSince) : null;
    if ((annotationOf(node, HEARING_SINCE) ?? null) !== wanted)
      await client
        .because('TaintInherited')
        .patch(Node, node, { metadata: { annotations: { [HEARING_SINCE]: wanted } } });
  }
}
