import { setTimeout as sleep } from 'node:timers/promises';
import { accessDenied } from '../iam/index.js';
import { UPSTREAM_ACTIONS } from '../iam/policies.js';
import {
  ACCOUNT_HEADER,
  AwsError,
  type AwsRequest,
  iamAction,
  type Layer,
  succeeded,
} from '../protocol.js';
import { type HideOptions, hiding, onCreated } from './hiding.js';
import { shortPages } from './short-pages.js';
import {
  ELB_BUCKETS,
  type ElbBuckets,
  elbCategory,
  throttling,
  type TokenBucket,
} from './throttling.js';

/** An action, as `CreateTags` or `ec2:CreateTags`, or any test of the request. */
export type Match = string | ((request: AwsRequest) => boolean);

/** Which of the matching calls a fault hits. With neither field, it hits them all. */
interface When {
  /** The first call to hit, counted from 1. Alone, it is also the only one. */
  readonly nth?: number;
  readonly times?: number;
}

interface Failure extends When {
  readonly code: string;
  readonly message?: string;
  readonly status?: number;
}

type Undo = () => void;

/** Thrown through the layers to cut the connection in place of a reply. */
export class ReplyLost extends Error {}

export const HTML_PAGE = '<!DOCTYPE html><html><body><h1>Sign in to go on</h1></body></html>';

const OTHER_ACCOUNT_ID = '210987654321';

const everything: Match = () => true;

/** The faults in force. Each method adds one, and returns the function that removes it. */
export class Faults {
  readonly #layers = new Set<Layer>();
  #lagMs = 0;

  get lagMs(): number {
    return this.#lagMs;
  }

  get layers(): Layer[] {
    return [...this.#layers];
  }

  clear(): void {
    this.#layers.clear();
    this.#lagMs = 0;
  }

  /** Refuses as IAM does, dry runs included. */
  deny(...matches: Match[]): Undo {
    return this.intercept(
      (request) => matches.some((match) => isMatch(match, request)),
      (request) => Promise.reject(accessDenied(request)),
    );
  }

  /** Denies all that upstream's documented IAM policy does not allow, except `extraActions`. */
  allowOnlyDocumentedPolicy(...extraActions: string[]): Undo {
    return this.deny(
      (request) =>
        ![...UPSTREAM_ACTIONS, 'sts:GetCallerIdentity', ...extraActions].some((action) =>
          isMatch(action, request),
        ),
    );
  }

  /** Answers with an error, and changes nothing. */
  fail(match: Match, { code, message, status, ...when }: Failure): Undo {
    return this.intercept(match, () => Promise.reject(new AwsError(code, message, status)), when);
  }

  /** Lets the call take effect, and then cuts the connection. */
  loseReply(match: Match, when?: When): Undo {
    const lose: Layer = async (request, next) => {
      await next(request);
      throw new ReplyLost();
    };
    return this.intercept(match, lose, when);
  }

  /** Answers with 200 and this body, as a proxy on the way might, and changes nothing. */
  answerWith(body: string, match: Match = everything, when?: When): Undo {
    return this.intercept(match, () => Promise.resolve({ status: 200, body }), when);
  }

  /** Takes the caller's credentials for those of another account, which begins empty. */
  otherAccount(match: Match = everything): Undo {
    return this.intercept(match, (request, next) =>
      next({ ...request, headers: { ...request.headers, [ACCOUNT_HEADER]: OTHER_ACCOUNT_ID } }),
    );
  }

  /** Runs after each successful mutating call. The caller's reply waits for it. */
  afterMutation(hook: (request: AwsRequest) => unknown): Undo {
    return this.intercept(
      (request) => request.mutating,
      async (request, next) => {
        const reply = await next(request);
        if (succeeded(reply)) await hook(request);
        return reply;
      },
    );
  }

  delay(ms: number, match: Match = everything): Undo {
    return this.intercept(match, async (request, next) => {
      await sleep(ms);
      return next(request);
    });
  }

  /** Gives each action a bucket of its own. The default is EC2's for reads. */
  throttle(bucket: TokenBucket = { burst: 100, perSecond: 20 }, match: Match = everything): Undo {
    return this.intercept(
      match,
      throttling(({ action }) => [[action, bucket]]),
    );
  }

  /** Throttles each ELB API for the whole account, with AWS's buckets or those given. */
  throttleLikeElb(changed: Partial<ElbBuckets> = {}): Undo {
    const buckets = { ...ELB_BUCKETS, ...changed };
    return this.intercept(
      ({ service }) => service.startsWith('elb'),
      throttling((request) =>
        (['account', elbCategory(request)] as const).map((name) => [name, buckets[name]]),
      ),
    );
  }

  /**
   * Shows load balancers, security groups and route tables as they were `ms` ago, but no earlier
   * than now. Writes act on the real state. With `Infinity`, reads stand still until undone.
   */
  lagReads(ms: number): Undo {
    this.#lagMs = ms;
    return () => void (this.#lagMs = 0);
  }

  /** Answers each list with an empty page, and then with one member a page. */
  shortPages(match: Match = everything): Undo {
    return this.intercept(match, shortPages());
  }

  /** Takes an instance, security group or volume ID, a target group ARN or a load balancer name. */
  hide(id: string, options: HideOptions = {}): Undo {
    return this.intercept(everything, hiding(id, options));
  }

  /** Hides each resource that a matching call creates, as eventual consistency may. */
  hideNew(options: HideOptions, match: Match = everything): Undo {
    return this.intercept(
      match,
      onCreated((id) => this.hide(id, options)),
    );
  }

  /** Hands matching calls to `layer`, for a fault that has no method of its own. */
  intercept(match: Match, layer: Layer, { nth, times }: When = {}): Undo {
    const first = nth ?? 1;
    const last = first - 1 + (times ?? (nth === undefined ? Infinity : 1));
    let seen = 0;
    const guarded: Layer = (request, next) => {
      if (!isMatch(match, request)) return next(request);
      seen++;
      return seen >= first && seen <= last ? layer(request, next) : next(request);
    };
    this.#layers.add(guarded);
    return () => void this.#layers.delete(guarded);
  }
}

function isMatch(match: Match, request: AwsRequest): boolean {
  if (typeof match === 'function') return match(request);
  return match === request.action || match === iamAction(request);
}
