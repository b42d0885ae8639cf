import { cp, readdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { ShadowReport } from '@outtree/controller-framework/component';
import { ConfigMap, Deployment, ServiceAccount } from '@outtree/controller-framework/kinds';
import {
  Kubelets,
  startCluster,
  startProcess,
  type TestCluster,
  waitFor,
} from '@outtree/controller-framework/testing';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { kcmCommand } from '../src/managers.js';
import { createWorkload, NAME } from '../src/parity/fixtures/workloads.js';
import { loadSuites } from '../src/parity/catalog.js';
import { Shadowing } from '../src/parity/shadowing.js';
import { ourBinary } from '../src/programs.js';
import {
  grantReading,
  SHADOW_USER,
  type ShadowProcess,
  startShadow,
} from '../src/shadow-process.js';

const FLAGS = ['--kube-api-qps=500', '--leader-elect=false'];
let cluster: TestCluster;

beforeAll(async () => {
  cluster = await startCluster({
    users: { [SHADOW_USER]: [] },
    audit: true,
    serviceAccountAdmission: true,
  });
  await new Kubelets(cluster).addNode('node-1');
  await grantReading(cluster);
  return () => cluster.stop();
});

async function startUpstream() {
  const { program, args } = await kcmCommand('upstream', cluster, FLAGS);
  const upstream = startProcess(program, args);
  onTestFinished(() => upstream.stop());
  return upstream;
}

async function shadowOf(binary = ourBinary('kcm')) {
  const shadow = await startShadow(
    cluster,
    async (flags) => {
      const { program, args } = await kcmCommand('ours', cluster, [
        ...FLAGS,
        '--leader-elect',
        ...flags,
      ]);
      return { program, args: [binary, ...args.slice(1)] };
    },
    '1s',
  );
  onTestFinished(() => shadow.stop());
  return shadow;
}

const disagreements = async (shadow: ShadowProcess, namespace: string) =>
  (await shadow.report()).disagreements
    .filter(({ object }) => object.includes(` ${namespace}/`))
    .map(
      ({ change, object, reason }) =>
        `${change.action} ${object.replace(namespace, 'NS')} ${reason}`,
    );

it('agrees with upstream, shows what is left undone without it, and writes nothing', async () => {
  const { client } = cluster;
  const upstream = await startUpstream();
  const shadow = await shadowOf();
  await waitFor('all its controllers', () =>
    /"Started controller" controller="deployment-/.test(shadow.output()),
  );
  const namespace = await cluster.createNamespace();
  const kubectl = (...args: string[]) => cluster.kubectl(`--namespace=${namespace}`, ...args);
  await createWorkload({ client, namespace }, Deployment, { replicas: 2 });
  await kubectl('rollout', 'status', `deployment/${NAME}`);
  await kubectl('scale', `deployment/${NAME}`, '--replicas=3');
  await kubectl('rollout', 'status', `deployment/${NAME}`);
  await expect.poll(() => shadow.report()).toMatchObject({ disagreements: [], pending: 0 });
  const { agreements, untried } = await shadow.report();
  expect(agreements['deployment-controller']).toBeGreaterThan(0);
  expect(untried).toContain('cronjob-controller');
  expect(untried).not.toContain('deployment-controller');

  await upstream.stop();
  await kubectl('delete', 'serviceaccount', 'default');
  await kubectl('scale', `deployment/${NAME}`, '--replicas=4');
  await expect
    .poll(() => disagreements(shadow, namespace))
    .toEqual([
      expect.stringMatching(/^create ServiceAccount NS\/default /),
      expect.stringMatching(/^update ReplicaSet NS\/web-\w+ /),
    ]);
  expect(await client.list(ServiceAccount, { namespace })).toEqual([]);
  const page = (await readFile('docs/shadow.md', 'utf8')).replaceAll('shop', namespace);
  const shown = JSON.parse(/```json\n([^`]*)/.exec(page)![1]!) as ShadowReport;
  const report = await shadow.report();
  expect(Object.keys(report)).toEqual(Object.keys(shown));
  expect(report.disagreements).toContainEqual({
    ...shown.disagreements[0],
    age: expect.any(String) as string,
    ageSeconds: expect.any(Number) as number,
  });

  await startUpstream();
  await expect.poll(() => disagreements(shadow, namespace)).toEqual([]);
  expect(await shadow.stop('SIGTERM')).toBe(0);
  expect(shadow.output()).toMatch(/"Summary of the shadow" disagreements=0 ended=[1-9]/);
  expect(shadow.output()).not.toMatch(/^E\d/m);
  const requests = (await cluster.auditLog()).filter(({ user }) => user === SHADOW_USER);
  expect(new Set(requests.map(({ verb }) => verb))).toEqual(new Set(['get', 'list', 'watch']));
});

it('sets apart a create that a quota refuses to upstream too', async () => {
  await startUpstream();
  const namespace = await cluster.createNamespace();
  await cluster.kubectl(`--namespace=${namespace}`, 'create', 'quota', 'none', '--hard=pods=0');
  await createWorkload({ client: cluster.client, namespace }, Deployment, { replicas: 1 });
  const shadow = await shadowOf();
  await expect
    .poll(async () => (await shadow.report()).refused)
    .toMatchObject([
      { controller: 'replicaset-controller', refusal: expect.stringContaining('quota') as string },
    ]);
  await expect.poll(() => disagreements(shadow, namespace)).toEqual([]);
});

it('shows a bug that is planted in ours', async () => {
  const [original, copy] = [dirname(dirname(ourBinary('kcm'))), join(cluster.folder, 'planted')];
  for (const part of ['bin', 'bundle', 'package.json'])
    await cp(join(original, part), join(copy, part), { recursive: true });
  for (const name of await readdir(join(copy, 'bundle'))) {
    const file = join(copy, 'bundle', name);
    await writeFile(
      file,
      (await readFile(file, 'utf8')).replaceAll('kube-root-ca.crt', 'kube-root-ca.pem'),
    );
  }
  await startUpstream();
  const namespace = await cluster.createNamespace();
  await waitFor("upstream's ConfigMap", () =>
    cluster.client.get(ConfigMap, { namespace, name: 'kube-root-ca.crt' }),
  );
  const shadow = await shadowOf(ourBinary('kcm').replace(original, copy));
  await expect
    .poll(() => disagreements(shadow, namespace))
    .toEqual([expect.stringMatching(/^create ConfigMap NS\/kube-root-ca.pem /)]);
});

it('has no disagreement in the scenarios of a parity suite', async () => {
  const suite = (await loadSuites()).get('basics')!;
  const shadowing = await Shadowing.start(suite);
  onTestFinished(() => shadowing.stop());
  for (const scenario of suite.scenarios) expect(await shadowing.run(scenario)).toEqual([]);
  expect(await shadowing.trespasses()).toEqual([]);
  expect((await shadowing.agreements()).get('node-ipam-controller')).toBeGreaterThan(0);
});
