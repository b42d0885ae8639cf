import { readFileSync } from 'node:fs';
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { text } from 'node:stream/consumers';
import { ReplicaSet, ServiceAccount } from '@outtree/controller-framework/kinds';
import {
  freePort,
  runControllers,
  startCluster,
  type TestCluster,
  waitFor,
} from '@outtree/controller-framework/testing';
import { kcm } from '@outtree/kcm';
import { beforeAll, expect, it } from 'vitest';

const PAGE = readFileSync(new URL('../../docs/running.md', import.meta.url), 'utf8');
const shown = (language: string) => new RegExp(`\`\`\`${language}\\n([^\`]*)`).exec(PAGE)![1]!;

let cluster: TestCluster;

beforeAll(async () => {
  cluster = await startCluster();
  return () => cluster.stop();
});

const run = (...args: string[]) => runControllers(cluster, kcm, { args });

it('shows a real plan', async () => {
  const controllers = '--controllers=serviceaccount';
  const settling = run(controllers);
  await waitFor(
    'the accounts',
    async () => (await cluster.client.list(ServiceAccount)).length >= 4,
  );
  await settling.stop();
  await cluster.kubectl('create', 'namespace', 'team-a');
  const plan = run('plan', controllers);
  expect([await plan.exited, plan.stdout()]).toEqual([2, shown('text')]);
});

it('shows a real failing reconcile', async () => {
  const [namespace, labels, port] = ['shop', { app: 'web' }, await freePort()];
  await cluster.kubectl('create', 'namespace', namespace);
  await cluster.client.create(ServiceAccount, { metadata: { namespace, name: 'default' } });
  const spec = { priorityClassName: 'urgent', containers: [{ name: 'web', image: 'web' }] };
  await cluster.client.create(ReplicaSet, {
    metadata: { namespace, name: 'web' },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  });
  const running = run(
    '--controllers=replicaset',
    '--bind-address=127.0.0.1',
    `--secure-port=${port}`,
    '--authorization-always-allow-paths=/debug/reconciles',
  );
  await waitFor('a failure', () => running.output().includes('Reconcile failed'));
  const read = async () => {
    const sent = get(`https://127.0.0.1:${port}/debug/reconciles`, { rejectUnauthorized: false });
    const [reply] = (await once(sent, 'response')) as [IncomingMessage];
    return JSON.parse((await text(reply)).replace(/web-\w{5}/, 'web-5xn4n')) as unknown;
  };
  const [entry] = JSON.parse(shown('json')) as object[];
  const varying = {
    failures: expect.any(Number) as number,
    nextRetry: expect.any(String) as string,
  };
  await expect.poll(read).toEqual([{ ...entry, ...varying }]);
});
