import { beforeAll, expect, it } from 'vitest';
import {
  defineController,
  defineExplainer,
  defineProgram,
  explainCommand,
  reconcile,
  ReconcileError,
  requeueAfter,
  waitsFor,
} from '../src/index.js';
import { ConfigMap, Secret } from '../src/kinds/index.js';
import { borrowCluster, runControllers, type TestCluster } from '../src/testing/index.js';

const FINALIZER = 'example.com/copies';
let cluster: TestCluster;
let namespace: string;

beforeAll(async () => {
  cluster = await borrowCluster();
  namespace = await cluster.createNamespace();
  return () => cluster.stop();
});

const copier = defineController({
  name: 'copier',
  setup: ({ cache }) =>
    reconcile(cache.of(ConfigMap))
      .finalizer(FINALIZER, () => requeueAfter(1000))
      .with(async ({ data, metadata: { name } }, context) => {
        if (!data?.source) throw new ReconcileError('NoSource', 'It names no source');
        await context.client.because('CopyMissing').create(Secret, {
          metadata: { namespace, name },
          stringData: { password: 'hunter2' },
        });
        const objects = [{ apiVersion: 'v1', kind: 'Secret', namespace, name: data.source }];
        waitsFor(context, { reason: 'SourceLocked', message: 'Its source is locked', objects });
      }),
});

const operator = defineProgram({
  name: 'operator',
  version: '0',
  summary: '',
  prepare: () => ({ vault: 'the vault' }),
  controllers: [copier],
  commands: [explainCommand],
  explainers: [
    defineExplainer(Secret, (_secret, { shared }: { shared: { vault: string } }) => [
      {
        reason: 'Sealed',
        message: `It is sealed in ${shared.vault}`,
        remedy: 'Unseal it',
        risk: 'It can be read',
      },
    ]),
  ],
});

async function explain(name: string, data?: { source: string }, isDeleted = false) {
  const made = await cluster.client.create(ConfigMap, {
    metadata: { namespace, name, finalizers: [FINALIZER] },
    data,
  });
  if (isDeleted) await cluster.client.delete(ConfigMap, made);
  const running = runControllers(cluster, operator, {
    args: ['explain', `cm/${name}`, '-n', namespace],
  });
  expect(await running.exited).toBe(0);
  return running.output().replaceAll(`${namespace}/`, '');
}

it("follows an operator's wait to its explainer, and stores nothing", async () => {
  await cluster.client.create(Secret, { metadata: { namespace, name: 'origin' } });
  const text = await explain('copy', { source: 'origin' });
  expect(text).toContain('ConfigMap copy (copier)\n  Would create Secret copy (CopyMissing).\n');
  expect(text).toMatch(
    /Cause: Secret origin: It is sealed in the vault.\nTo unblock it: Unseal it.\nRisk: It can be read.\n$/,
  );
  expect(text).not.toContain('hunter2');
  expect(await cluster.client.list(Secret, { namespace })).toHaveLength(1);
});

it('says that the object of a wait is missing', async () => {
  expect(await explain('dangling', { source: 'none' })).toContain('Secret none does not exist');
});

it('gives a failure as the cause', async () => {
  expect(await explain('empty')).toContain('Cause: ConfigMap empty: It names no source.');
});

it("knows the program's own finalizer", async () => {
  expect(await explain('leaving', undefined, true)).toContain(
    `copier has yet to remove the finalizer ${FINALIZER}`,
  );
});
