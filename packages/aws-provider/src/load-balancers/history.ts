import { isDeepStrictEqual } from 'node:util';
import { CHANGE_HELD_CONDITION, type CloudService } from '@outtree/cloud-provider-api';
import type { Tags } from '../tags.js';
import { type Aspect, editedAspects } from './doubts.js';
import { Dormant } from './dormant.js';
import type { Model } from './model/model.js';
import { VISIBLE_WITHIN_MS } from './recent-edits.js';

const FIRST_RECHECK_MS = 5000;

/** The node rules from borrowed groups, which nothing names once their load balancer has gone. */
export interface Remains {
  readonly sources: readonly string[];
  /** The node groups that lack the cluster tag. */
  readonly nodeGroupIds: ReadonlySet<string>;
}

interface Rehearsed {
  readonly model: Model;
  readonly at: number;
  readonly refusal?: Error;
  readonly refusals: number;
}

/** What this process knows of one Service from earlier calls. All of it may be lost at any time. */
export class History {
  /** Whether an `ensure` has ever applied all that it could. */
  hasConverged = false;
  /** What has been edited since the last one that did. */
  readonly edited = new Set<Aspect>();
  readonly dormant = new Dormant();
  /** The doubts in the Service's status. */
  held = '';
  /** The user's tags, as last applied. */
  userTags?: Tags;
  /** The certificates that the Service has named. Any other on a listener is someone else's. */
  readonly certificates = new Set<string>();
  /** When each security group was last taken off the load balancer. */
  readonly detachedAt = new Map<string, number>();
  /** When each resource was created, by name, until a list has shown it. */
  readonly unseen = new Map<string, number>();
  /** The last rehearsal of a replacement, with what AWS refused and how often in a row. */
  rehearsed?: Rehearsed;
  /** Until a sync has looked, and after each rehearsal. */
  mayHaveTrial = true;
  /** The load balancer was deleted to make way for a successor, which is yet to be made. */
  awaitsSuccessor = false;
  /** What a deleted load balancer has left, of which only it could tell. */
  remains?: Remains;
  /** The target groups that its load balancer has been seen to use. */
  readonly targetGroupArns = new Set<string | undefined>();
  /** How many deletions in a row have had to wait for AWS. */
  waits = 0;
  wroteAt = -Infinity;

  #latest?: Model;
  /** The last write that was followed by an edit before AWS was sure to show it. */
  #overtakenAt = -Infinity;

  /** `touchedAt` is when the last call ended. */
  constructor(public touchedAt = -Infinity) {}

  /** Comes before all that can fail, so that an edit still counts when its sync is retried. */
  noteRequest(service: CloudService, model: Model): void {
    const before = this.#latest ?? model;
    for (const aspect of editedAspects(before, model)) this.edited.add(aspect);
    if (!isDeepStrictEqual(before, model)) {
      this.#overtakenAt = this.wroteAt;
      this.edited.add('anything');
    }
    this.#latest = model;
    this.dormant.note(service);
    const { conditions = [] } = service.status ?? {};
    this.held = conditions.find(({ type }) => type === CHANGE_HELD_CONDITION)?.message ?? '';
  }

  /** An edit that undoes a write looks applied while replies lag, so look again until they cannot. */
  recheckAfterMs(startedAt: number): number | undefined {
    const age = startedAt - this.#overtakenAt;
    if (age >= VISIBLE_WITHIN_MS) return undefined;
    return Math.max(FIRST_RECHECK_MS, Math.min(age, VISIBLE_WITHIN_MS - age));
  }
}
