import { createHash } from 'node:crypto';
import type { Client } from '../client/client.js';
import { SubjectAccessReview, TokenReview } from '../kinds/access.js';
import type { Clock } from '../support/clock.js';
import { RecentMap } from '../support/recent-map.js';
import type { Judgement } from './access-metrics.js';
import { type Caller, callerByCertificate } from './client-certificate.js';
import type { ServingValues } from './flags.js';
import type { Visit } from './listener.js';
import type { Trust } from './trust.js';

const ANONYMOUS: Caller = { username: 'system:anonymous', groups: ['system:unauthenticated'] };
const ADMINISTRATORS = 'system:masters';
const REMEMBERED_ANSWERS = 2000;

export interface Reviewers {
  readonly authenticator: Client | undefined;
  readonly authorizer: Client | undefined;
}

/** Asks the API server who a caller is and what it may read, and keeps the answers for a while. */
export class Gatekeeper {
  readonly #answers = new RecentMap<string, { readonly answer: unknown; readonly until: number }>(
    REMEMBERED_ANSWERS,
  );

  constructor(
    private readonly flags: ServingValues,
    private readonly reviewers: Reviewers,
    private readonly clock: Clock,
    private readonly record: (judgement: Judgement) => void = () => undefined,
  ) {}

  isOpenToAll(path: string): boolean {
    return this.flags['authorization-always-allow-paths'].some((open) =>
      open.endsWith('*') ? path.startsWith(open.slice(0, -1)) : path === open,
    );
  }

  /** The status with which to refuse the request, or `undefined` to serve it. */
  async refusalFor(request: Visit, path: string, trust: Trust): Promise<401 | 403 | undefined> {
    const isOpen = this.isOpenToAll(path);
    const startedAt = this.clock.monotonic();
    const caller = isOpen ? ANONYMOUS : await this.#callerOf(request, trust);
    const knownAt = this.clock.monotonic();
    if (caller === 'refused') {
      this.record({ authentication: { result: 'failure', ms: knownAt - startedAt } });
      return 401;
    }
    const isAllowed =
      isOpen ||
      caller.groups?.includes(ADMINISTRATORS) ||
      (await this.#allows(caller, path, request.method));
    this.record({
      authentication: { result: 'success', ms: knownAt - startedAt },
      authorization: {
        result: isAllowed ? 'allowed' : 'no-opinion',
        ms: this.clock.monotonic() - knownAt,
      },
    });
    return isAllowed ? undefined : 403;
  }

  async #callerOf(request: Visit, trust: Trust): Promise<Caller | 'refused'> {
    const byCertificate = callerByCertificate(request, trust, this.clock.now());
    return typeof byCertificate === 'object'
      ? byCertificate
      : ((await this.#callerByToken(request)) ?? byCertificate ?? ANONYMOUS);
  }

  #callerByToken({ headers }: Visit): Promise<Caller | 'refused'> | undefined {
    const { authenticator } = this.reviewers;
    const token = /^bearer +(\S+)/i.exec(headers.authorization?.[0] ?? '')?.[1];
    if (!token || !authenticator) return undefined;
    return this.#remembered(['token', token], async () => {
      const { status } = await authenticator.review(TokenReview, { spec: { token } });
      return [
        (status.authenticated && status.user) || 'refused',
        this.flags['authentication-token-webhook-cache-ttl'],
      ];
    });
  }

  #allows({ username: user, ...details }: Caller, path: string, method: string): Promise<boolean> {
    const spec = { user, ...details, nonResourceAttributes: { path, verb: method.toLowerCase() } };
    return this.#remembered(spec, async () => {
      const allowed =
        (await this.reviewers.authorizer?.review(SubjectAccessReview, { spec }))?.status.allowed ??
        false;
      return [
        allowed,
        this.flags[`authorization-webhook-cache-${allowed ? 'authorized' : 'unauthorized'}-ttl`],
      ];
    });
  }

  async #remembered<T>(
    question: object,
    ask: () => Promise<[answer: T, keepMs: number]>,
  ): Promise<T> {
    const key = createHash('sha256').update(JSON.stringify(question)).digest('base64');
    const kept = this.#answers.get(key);
    if (kept && this.clock.monotonic() < kept.until) return kept.answer as T;
    const [answer, keepMs] = await ask();
    this.#answers.set(key, { answer, until: this.clock.monotonic() + keepMs });
    return answer;
  }
}
