import { Client } from '../../client/client.js';
import type { Connection } from '../../client/connection.js';
import { accessOf } from '../../client/own-access.js';
import { Requester } from '../../client/requester.js';
import { builtIn } from '../../kinds/built-in.js';
import { SubjectAccessReview } from '../../kinds/access.js';
import type { Right } from '../../manager/right.js';
import { mapConcurrently } from '../../support/concurrency.js';
import { getOrCreate } from '../../values/maps.js';
import type { KubeObject } from '../../values/object.js';
import { ACCOUNTS_NAMESPACE } from './needs.js';

const QUESTIONS_AT_ONCE = 8;
const ACCOUNT_GROUPS = [
  'system:serviceaccounts',
  `system:serviceaccounts:${ACCOUNTS_NAMESPACE}`,
  'system:authenticated',
];

const SelfSubjectReview = builtIn.clusterScoped<
  KubeObject & { readonly status?: { readonly userInfo?: { readonly username?: string } } }
>('authentication.k8s.io/v1', 'SelfSubjectReview');

type Answer = Awaited<ReturnType<typeof accessOf>>;

export function userOf(account: string): string {
  return `system:serviceaccount:${ACCOUNTS_NAMESPACE}:${account}`;
}

/** Asks the API server who may do what. Reviews are not stored, and no token is requested. */
export class Access {
  /** It has no rate limit, under which some hundred questions would take ten seconds. */
  readonly client: Client;
  readonly #answers = new Map<string, Promise<Answer>>();

  constructor(connection: Connection, userAgent: string, signal: AbortSignal) {
    this.client = new Client({ requester: new Requester(connection, { userAgent }), signal });
  }

  /** Absent where the server does not say, as before Kubernetes 1.28. */
  async ownUser(): Promise<string | undefined> {
    const review = await this.client.review(SelfSubjectReview, {}).catch(() => undefined);
    return review?.status?.userInfo?.username;
  }

  /** The rights that this ServiceAccount, or else the client, is refused, and if any went unanswered. */
  async lacking(
    rights: readonly Right[],
    account?: string,
  ): Promise<{ refused: Right[]; isUnsure: boolean }> {
    const asked = await mapConcurrently(rights, QUESTIONS_AT_ONCE, async (right) => ({
      right,
      answers: await Promise.all(right.verbs.map((verb) => this.#ask(verb, right, account))),
    }));
    const refused = asked.map(({ right, answers }) => ({
      ...right,
      verbs: right.verbs.filter((_verb, index) => answers[index] === 'refused'),
    }));
    return {
      refused: refused.filter(({ verbs }) => verbs.length > 0),
      isUnsure: asked.some(({ answers }) => answers.includes('unknown')),
    };
  }

  #ask(
    verb: string,
    { on, subresource, namespace, name }: Right,
    account?: string,
  ): Promise<Answer> {
    const scope = { subresource, namespace, name };
    const resourceAttributes = { ...scope, verb, group: on.group, resource: on.plural };
    return getOrCreate(this.#answers, JSON.stringify([account, resourceAttributes]), async () => {
      if (account === undefined) return accessOf(this.client, verb, on, scope);
      const spec = { user: userOf(account), groups: ACCOUNT_GROUPS, resourceAttributes };
      const review = await this.client.review(SubjectAccessReview, { spec }).catch(() => undefined);
      if (!review) return 'unknown';
      return review.status.allowed ? 'allowed' : 'refused';
    });
  }
}
