import { Client } from '../client/client.js';
import { accessOf, type Scope } from '../client/own-access.js';
import type { Requester } from '../client/requester.js';
import type { Write } from '../client/writes.js';
import { defineKind, type Kind, resourceName } from '../kinds/kind.js';
import { getOrCreate } from '../values/maps.js';
import type { KubeObject } from '../values/object.js';
import { isApply } from './estimate.js';

const VERBS = { GET: 'get', POST: 'create', PUT: 'update', PATCH: 'patch', DELETE: 'delete' };

const ApiService = defineKind<KubeObject & { readonly spec?: { readonly service?: object } }>({
  apiVersion: 'apiregistration.k8s.io/v1',
  kind: 'APIService',
  plural: 'apiservices',
  namespaced: false,
});

/** What a plan's identity may ask the server. It finds out without a request that is refused. */
export class Rights {
  readonly #client: Client;
  readonly #answers = new Map<string, Promise<boolean>>();
  #aggregated: Promise<ReadonlySet<string> | undefined> | undefined;

  constructor(requester: Requester, signal: AbortSignal) {
    this.#client = new Client({ requester, signal });
  }

  async allows(verb: string, kind: Kind, { namespace, subresource }: Scope): Promise<boolean> {
    const ask = (scope: Scope): Promise<boolean> => {
      const question = JSON.stringify([verb, resourceName(kind), scope]);
      return getOrCreate(this.#answers, question, () =>
        accessOf(this.#client, verb, kind, scope).then(
          (access) => access === 'allowed',
          (error: unknown) => {
            this.#answers.delete(question);
            throw error;
          },
        ),
      );
    };
    return (await ask({ subresource })) || (!!namespace && ask({ namespace, subresource }));
  }

  /** Why this write cannot be tried with `dryRun`, or `undefined` if it can. */
  async obstacleTo(write: Write, exists: boolean): Promise<string | undefined> {
    const { method, kind, name, subresource } = write;
    if (method === 'POST' && subresource) return `${subresource} is not tried as a dry run`;
    const scope = { namespace: name.namespace, subresource };
    for (const verb of [VERBS[method], ...(isApply(write) && !exists ? ['create'] : [])]) {
      if (!(await this.allows(verb, kind, scope)))
        return `this identity may not ${verb} ${resourceName(kind)}, so the server was not asked`;
    }
    if (kind.group === '') return undefined;
    // Where we cannot tell which APIs are aggregated, we at least risk no deletion.
    const aggregated = await (this.#aggregated ??= this.#listAggregated());
    return (aggregated?.has(kind.apiVersion) ?? method === 'DELETE')
      ? 'an aggregated API might carry out a dry run'
      : undefined;
  }

  async #listAggregated(): Promise<ReadonlySet<string> | undefined> {
    if (!(await this.allows('list', ApiService, {}))) return undefined;
    const services = await this.#client.list(ApiService);
    return new Set(
      services
        .filter(({ spec }) => spec?.service)
        .map(({ metadata }) => metadata.name.replace(/^([^.]+)\.(.*)/, '$2/$1')),
    );
  }
}
