import {
  type Client,
  ignoring,
  isNotFound,
  type Kind,
  type KubeObject,
  messageOf,
} from '@outtree/controller-framework';
import type { Body } from './shape.js';

/** The objects that a shape has made, so that they can be taken away again. */
export class Stock {
  readonly #made: [Kind, KubeObject][] = [];

  constructor(private readonly client: Client) {}

  async add(namespace: string, kind: Kind, { status, ...body }: Body): Promise<KubeObject> {
    const metadata = {
      name: `${namespace}-${this.#made.length}`,
      namespace: kind.namespaced ? namespace : undefined,
      ...body.metadata,
    };
    try {
      const object = await this.client.create(kind, { ...body, metadata });
      this.#made.push([kind, object]);
      if (status)
        await this.client.patch(kind, object, { status } as object, { subresource: 'status' });
      return object;
    } catch (cause) {
      throw new Error(
        `the generator is wrong, as the API server refuses its ${kind.kind}: ${messageOf(cause)}`,
        { cause },
      );
    }
  }

  async clear(): Promise<void> {
    for (const [kind, object] of this.#made.splice(0).reverse()) {
      if (object.metadata.finalizers?.some((name) => name.startsWith('example.com/')))
        await this.client
          .patch(kind, object, { metadata: { finalizers: null } })
          .catch(ignoring(isNotFound));
      await this.client.delete(kind, object, {
        gracePeriodSeconds: 0,
        propagationPolicy: 'Background',
      });
    }
  }
}
