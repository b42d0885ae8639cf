import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Namespace, ReplicaSet } from '@outtree/controller-framework/kinds';
import {
  type ApiProxy,
  isWrite,
  type OwnCluster,
  type ProxiedRequest,
  type RunningProcess,
} from '@outtree/controller-framework/testing';

/**
 * Backs etcd up, shows the manager objects that it would act on, and restores the backup. The
 * manager's writes are dropped meanwhile, so that all else is as it was. A `sleeper` is paused from
 * before the restore until after it. Gives the writes that are about those objects from then on.
 */
export async function loseTheFuture(
  cluster: OwnCluster,
  proxy: ApiProxy,
  { bumpBy, sleeper }: { readonly bumpBy: number; readonly sleeper?: RunningProcess },
): Promise<() => ProxiedRequest[]> {
  const name = `lost-${randomUUID()}`;
  // An event may still tell of a write that failed before the restore.
  const isAboutTheLost = (request: ProxiedRequest): boolean =>
    isWrite(request) &&
    request.resource !== 'events' &&
    (request.url.pathname + request.body).includes(name);
  const listed = proxy.requests.length;
  const allowWrites = proxy.intercept((request) => (isWrite(request) ? 'drop' : undefined));
  try {
    const restore = await cluster.backUp();
    const labels = { app: name };
    await cluster.client.create(Namespace, { metadata: { name } });
    await cluster.client.create(ReplicaSet, {
      metadata: { namespace: 'default', name },
      spec: {
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { containers: [{ name: 'a', image: 'a' }] } },
      },
    });
    const hasSeenThem = (): boolean => proxy.requests.slice(listed).some(isAboutTheLost);
    // Not every manager reads those kinds.
    for (let waits = 0; waits < 40 && !hasSeenThem(); waits++) await sleep(250);
    sleeper?.signal('SIGSTOP');
    await restore({ bumpBy });
    const restored = proxy.requests.length;
    return () => proxy.requests.slice(restored).filter(isAboutTheLost);
  } finally {
    allowWrites();
    sleeper?.signal('SIGCONT');
  }
}
