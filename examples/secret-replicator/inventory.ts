import type { Context, KubeObject } from '@outtree/controller-framework';

/** A service outside the cluster, which keeps a record of where each Secret has gone. */
export class Inventory {
  constructor(private readonly url: string) {}

  async record(owner: KubeObject, copies: readonly string[], context: Context): Promise<void> {
    await this.#send('PUT', owner, context, copies);
  }

  async forget(owner: KubeObject, context: Context): Promise<void> {
    await this.#send('DELETE', owner, context);
  }

  /** Through `client.change`, so that `plan` and `--shadow` show the request and do not send it. */
  #send(
    method: 'PUT' | 'DELETE',
    { metadata: { uid } }: KubeObject,
    { client, signal }: Context,
    after?: readonly string[],
  ): Promise<unknown> {
    const action = method === 'PUT' ? 'update' : 'delete';
    return client.change({ action, resource: 'inventory record', name: uid, after }, async () => {
      const body = JSON.stringify(after);
      const reply = await fetch(`${this.url}/records/${uid}`, { method, body, signal });
      await reply.body?.cancel();
      // A clean-up can run again, and then finds the record gone.
      if (!reply.ok && !(method === 'DELETE' && reply.status === 404))
        throw new Error(`the inventory answered ${reply.status}`);
    });
  }
}
