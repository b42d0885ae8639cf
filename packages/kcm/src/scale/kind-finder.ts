import {
  type Context,
  discover,
  type Discovery,
  type KubeObject,
  type ServedKind,
} from '@outtree/controller-framework';
import { kindReferredTo, type Reference } from './reference.js';

const REDISCOVER_AFTER_MS = 10_000;

export interface Scale extends KubeObject {
  readonly spec?: { readonly replicas?: number };
  readonly status?: { readonly replicas?: number; readonly selector?: string };
}

/** Finds the resource behind a reference, which may be a custom one that appeared a moment ago. */
export class KindFinder {
  #discovery: Promise<Discovery> | undefined;
  #askedAt = -Infinity;

  async find({ client, clock }: Context, reference: Reference): Promise<ServedKind> {
    const { apiVersion = '', kind } = reference;
    const lookUp = async (): Promise<ServedKind | undefined> =>
      kindReferredTo((await this.#discovery)?.kinds ?? [], reference);
    const known = await lookUp().catch(() => undefined);
    if (known) return known;
    if (clock.monotonic() - this.#askedAt >= REDISCOVER_AFTER_MS) {
      this.#askedAt = clock.monotonic();
      this.#discovery = discover(client);
    }
    const found = await lookUp();
    if (!found)
      throw new Error(`the API server serves no ${kind} in ${JSON.stringify(apiVersion)}`);
    return found;
  }

  async scaleOf(
    context: Context,
    namespace: string,
    target: Reference,
  ): Promise<{ kind: ServedKind; scale: Scale }> {
    const kind = await this.find(context, target);
    try {
      const scale = await context.client.getSubresource(
        kind,
        { namespace, name: target.name },
        'scale',
      );
      return { kind, scale: scale as Scale };
    } catch (error) {
      // The version that we know may no longer be served.
      if (context.clock.monotonic() - this.#askedAt >= REDISCOVER_AFTER_MS)
        this.#discovery = undefined;
      if (kind.subresources.includes('scale')) throw error;
      throw new Error(`a ${kind.kind} has no scale subresource`, { cause: error });
    }
  }
}
