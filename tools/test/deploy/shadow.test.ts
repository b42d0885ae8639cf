import { once } from 'node:events';
import { symlinkSync, writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { ShadowReport } from '@outtree/controller-framework/component';
import { ConfigMap, Deployment, Pod } from '@outtree/controller-framework/kinds';
import {
  findProgram,
  freePort,
  isWrite,
  Kubelets,
  startCluster,
  startProcess,
  type TestCluster,
} from '@outtree/controller-framework/testing';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { startCloud, type TestCloud } from '../../src/cloud.js';
import { blocksUnder } from '../../src/docs/commands.js';
import { newCa, saveCa } from '../../src/parity/fixtures/pki.js';
import { ourBinary } from '../../src/programs.js';
import { containerOf, kubeconfigOf } from './container.js';
import { ALERTS, CHART, helm, inRepository, objectsIn, render, run } from './tools.js';

const namespace = 'kube-system';
const READER = `--filename=${inRepository('deploy/monitoring/debug-reader.yaml')}`;

let cluster: TestCluster;
let cloud: TestCloud;

beforeAll(async () => {
  cluster = await startCluster({ audit: true });
  cloud = await startCloud(cluster, new Kubelets(cluster, { schedule: false }));
  cloud.aws.settings.policy = 'shadow';
  await cloud.addMachine('running');
  await cloud.addMachine('new', { uninitialised: true });
  await cluster.kubectl('apply', READER);
  return () => cluster.stop();
});

const deployment = (name: string) => cluster.client.get(Deployment, { namespace, name });

/** Runs the container until it is ready, and gives a way to read its pages as an operator does. */
async function start(args: string[], kubeconfig: string) {
  const port = await freePort();
  const inPlaceOfPod = ['authentication', 'authorization'].map(
    (use) => `--${use}-kubeconfig=${kubeconfig}`,
  );
  const own = ['--bind-address=127.0.0.1', `--secure-port=${port}`, '--shadow-patience=200ms'];
  const running = startProcess(process.execPath, [...args, ...inPlaceOfPod, ...own], {
    env: cloud.aws.env,
  });
  onTestFinished(() => running.stop().then(() => undefined));
  const token = await cluster.kubectl('create', 'token', 'outtree-debug-reader', '-n', namespace);
  async function page(path: string) {
    const headers = { authorization: `Bearer ${token.trim()}` };
    const sent = get({ host: '127.0.0.1', port, path, headers, rejectUnauthorized: false });
    const [reply] = (await once(sent, 'response').catch(() => [])) as IncomingMessage[];
    return reply ? text(reply) : '';
  }
  await running.waitFor('it is ready', async () => (await page('/readyz')) === 'ok');
  const report = async () => JSON.parse(await page('/debug/shadow')) as ShadowReport;
  const disagreeing = async () =>
    (await report()).disagreements.map(({ controller }) => controller);
  return { page, report, disagreeing };
}

async function expectOnlyAllowedReads(account: string) {
  const user = `system:serviceaccount:${namespace}:${account}`;
  const requests = (await cluster.auditLog()).filter((entry) => entry.user === user);
  expect(requests.length).toBeGreaterThan(0);
  expect(requests.filter(({ decision }) => decision !== 'allow')).toEqual([]);
  const posted = requests.filter(isWrite).map(({ resource }) => resource);
  expect(posted.filter((resource) => !resource?.endsWith('reviews'))).toEqual([]);

  const rights = await cluster.kubectl('auth', 'can-i', '--list', '-n', namespace, `--as=${user}`);
  const writing = rights
    .split('\n')
    .filter((line) => /\[(?!((get|list|watch) ?)+\])[^[]*$/.test(line));
  expect(writing.join()).toContain('tokenreviews');
  expect(writing.filter((line) => !/^\w+reviews\./.test(line))).toEqual([]);
  const exec = ['auth', 'can-i', 'get', 'pods', '--subresource=exec', `--as=${user}`];
  await expect(cluster.kubectl(...exec)).rejects.toMatchObject({ stdout: 'no\n' });
}

test("kcm's shadow runs by the manual's commands, under the shipped role", async () => {
  const command = `kube-controller-manager --allocate-node-cidrs=true --bind-address=127.0.0.1
    --authentication-kubeconfig=/etc/kubernetes/controller-manager.conf --cluster-cidr=10.244.0.0/16
    --cluster-signing-key-file=/etc/kubernetes/pki/ca.key --controllers=*,bootstrapsigner,tokencleaner
    --kubeconfig=/etc/kubernetes/controller-manager.conf --leader-elect=true
    --use-service-account-credentials`.split(/\s+/);
  await cluster.client.create(Pod, {
    metadata: { namespace, name: 'kube-controller-manager-first' },
    spec: { containers: [{ name: 'manager', image: 'upstream', command }] },
  });
  const [install, , remove] = blocksUnder('docs/kubeadm.md', '3. Shadow');
  const [addKeys] = blocksUnder('docs/deploying.md', 'kcm as a shadow');
  symlinkSync(inRepository('deploy'), join(cluster.folder, 'deploy'));
  const follow = async (block: string | undefined) =>
    run('bash', ['-eo', 'pipefail', '-c', `cd "$FOLDER"\n${block!}`], {
      FOLDER: cluster.folder,
      node: 'first',
      image: 'registry.example.com/outtree:1',
      KUBECONFIG: cluster.kubeconfig,
      KUBECACHEDIR: join(cluster.folder, 'kubectl'),
      PATH: `${dirname(await findProgram('kubectl'))}:${process.env.PATH}`,
    });
  await follow(install);
  await follow(addKeys);

  // The folder stands for each of the pod's mounts.
  const name = 'outtree-kcm-shadow';
  const { data } = (await cluster.client.get(ConfigMap, { namespace, name }))!;
  writeFileSync(join(cluster.folder, 'flags.yaml'), data!['flags.yaml']!);
  saveCa(cluster.folder, 'ca', await newCa('ca'));
  symlinkSync(cluster.serviceAccountKeyFile, join(cluster.folder, 'sa.key'));
  const container = (await deployment(name))!.spec.template.spec!.containers[0]!;
  const args = [...container.command!.slice(1), ...container.args!].map((arg) =>
    arg.replace(/=\/.*\//, `=${cluster.folder}/`),
  );
  await cluster.kubectl('create', 'deployment', 'web', '--image=web');
  await cluster.kubectl('autoscale', 'deployment/web', '--min=2', '--max=3');
  const ownerReferences = [{ apiVersion: 'v1', kind: 'Secret', name: 'gone', uid: 'gone' }];
  await cluster.client.create(ConfigMap, {
    metadata: { namespace, name: 'left', ownerReferences },
  });
  const kubeconfig = await kubeconfigOf(cluster, name);
  const shadow = await start([ourBinary('kcm'), ...args, `--kubeconfig=${kubeconfig}`], kubeconfig);

  // No manager is live, so all that the shadow wants becomes a disagreement.
  const busy = ['deployment', 'garbage-collector', 'horizontal-pod-autoscaler', 'node-ipam'];
  await expect
    .poll(shadow.disagreeing)
    .toEqual(expect.arrayContaining(busy.map((each) => `${each}-controller`)));
  expect(Object.keys((await shadow.report()).agreements)).toEqual(
    expect.arrayContaining([
      'bootstrap-signer-controller',
      'certificatesigningrequest-signing-controller',
      'serviceaccount-token-controller',
    ]),
  );
  const { expr } = ALERTS.find(({ alert }) => alert === 'OuttreeShadowDisagrees')!;
  const [, labels = '', metric] = /by \(job, (.*?)\) \((\w+)/.exec(expr)!;
  const sample = labels.split(', ').map((label) => `${label}="[\\w-]+"`);
  expect(await shadow.page('/metrics')).toMatch(new RegExp(`^${metric}{${sample.join()}} 1`, 'm'));
  expect(JSON.parse(await shadow.page('/debug/reconciles'))).toBeInstanceOf(Array);
  expect(await shadow.page('/configz')).toBe('Forbidden');
  await expectOnlyAllowedReads(name);

  await follow(remove);
  expect(await deployment(name)).toBeUndefined();
});

test("ccm's shadow runs under the shipped role and policy, and its release becomes the manager", async () => {
  const onCluster = (...args: string[]) => helm(...args, `--kubeconfig=${cluster.kubeconfig}`);
  const upgrade = (mode: string) =>
    onCluster('upgrade', 'ccm', CHART, '--reuse-values', `--set=mode=${mode}`);
  const values = '--set=mode=shadow,volumeLabels=true,args={--cluster-cidr=10.244.0.0/16}';
  await onCluster('install', 'ccm', CHART, `--set-file=cloudConfig=${cloud.configFile}`, values);
  await cluster.kubectl('create', 'service', 'loadbalancer', 'shop', '--tcp=80');
  // As the live manager would, since the shadow goes no further than a change that is not made.
  const finalizers = ['service.kubernetes.io/load-balancer-cleanup'];
  await cluster.kubectl(
    'patch',
    'service/shop',
    '-p',
    JSON.stringify({ metadata: { finalizers } }),
  );

  const name = 'outtree-ccm-shadow';
  const { template } = (await deployment(name))!.spec;
  const pod = await cluster.client.create(Pod, {
    metadata: { namespace, name },
    spec: template.spec,
  });
  const { args, kubeconfig } = await containerOf(cluster, pod);
  const shadow = await start(args, kubeconfig);
  await expect
    .poll(shadow.disagreeing)
    .toEqual(expect.arrayContaining(['cloud-node-controller', 'service-lb-controller']));
  expect(JSON.stringify(await shadow.report())).toContain('security group');
  expect(cloud.aws.calls.filter(({ status }) => status === 403)).toEqual([]);
  await expectOnlyAllowedReads(name);

  await upgrade('run');
  expect(await deployment(name)).toBeUndefined();
  expect((await deployment('outtree-ccm'))?.spec.replicas).toBe(2);
  await expect(upgrade('shadow')).rejects.toThrow('mode=shadow would remove the ccm');
});

test("a shadow's release shares no object, pod label or port with the manager's", async () => {
  const everything = '--set=migrate.enabled=true,ebsCsiController.podDisruptionBudget=true';
  const live = objectsIn(await render(everything));
  const shadow = objectsIn(await render(everything, '--set=mode=shadow,replicas=3'));
  const marksOf = (objects: Deployment[]) => {
    const { metadata, spec } = objects.find(({ kind }) => kind === 'Deployment')!.spec.template;
    return [
      ...objects.map((each) => `${each.kind} ${each.metadata.name}`),
      ...Object.values(metadata!.labels!),
      spec!.containers[0]!.ports![0]!.containerPort,
    ];
  };
  expect(marksOf(shadow).filter((mark) => marksOf(live).includes(mark))).toEqual([]);
  expect(shadow.map(({ kind }) => kind)).not.toContain('PodDisruptionBudget');
  expect(shadow.find(({ kind }) => kind === 'Deployment')?.spec.replicas).toBe(1);
});
