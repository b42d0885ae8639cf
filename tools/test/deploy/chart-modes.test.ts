import { cpSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Taints } from '@outtree/cloud-provider-api';
import { isDeleting } from '@outtree/controller-framework';
import { Deployment, Job, Pod } from '@outtree/controller-framework/kinds';
import {
  findProgram,
  Kubelets,
  runControllers,
  startCluster,
  startProcess,
  type TestCluster,
  waitFor,
} from '@outtree/controller-framework/testing';
import { kcm } from '@outtree/kcm';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { parse } from 'yaml';
import { type Machine, startCloud, type TestCloud } from '../../src/cloud.js';
import { containerOf } from './container.js';
import { CHART, helm, readDeployFile, run, temporaryFolder } from './tools.js';

const CONTROL_PLANE = 'node-role.kubernetes.io/control-plane';
const ACCOUNT = 'system:serviceaccount:kube-system:outtree-ccm-check';
const namespace = 'kube-system';

let cluster: TestCluster;
let kubelets: Kubelets;
let cloud: TestCloud;
let machine: Machine;

beforeAll(async () => {
  cluster = await startCluster({ audit: true, serviceAccountAdmission: true });
  kubelets = new Kubelets(cluster, { schedule: false });
  cloud = await startCloud(cluster, kubelets);
  cloud.aws.settings.policy = 'outtree';
  await cluster.startScheduler();
  runControllers(cluster, kcm, {
    args: ['--controllers=deployment,replicaset,job,garbagecollector'],
  });
  const taints = [Taints.uninitialized, CONTROL_PLANE].map((key) => ({
    key,
    effect: 'NoSchedule',
  }));
  machine = await cloud.addMachine('only', {
    uninitialised: true,
    node: { labels: { [CONTROL_PLANE]: '' }, taints },
  });
  await cluster.kubectl('create', 'service', 'loadbalancer', 'shop', '--tcp=80');
  return () => cluster.stop();
});

beforeEach(() => async () => {
  await onCluster('uninstall', 'ccm', 'check', '--ignore-not-found');
  await expect.poll(() => cluster.client.list(Pod, { namespace })).toEqual([]);
});

const onCluster = (...args: string[]) => helm(...args, `--kubeconfig=${cluster.kubeconfig}`);
const install = (values: string, chart = CHART) =>
  onCluster(
    'install',
    'ccm',
    chart,
    `--set-file=cloudConfig=${cloud.configFile}`,
    `--set=${values}`,
  );
const upgrade = (values: string) =>
  onCluster('upgrade', 'ccm', CHART, '--reuse-values', `--set=${values}`);
const jobs = async () =>
  (await cluster.client.list(Job, { namespace })).map(({ metadata }) => metadata.name);
const manager = () => cluster.client.get(Deployment, { namespace, name: 'outtree-ccm' });

const placedPod = (prefix: string) =>
  waitFor(`a pod ${prefix}* on a Node`, async () =>
    (await cluster.client.list(Pod, { namespace })).find(
      (pod) => pod.metadata.name.startsWith(prefix) && pod.spec.nodeName && !isDeleting(pod),
    ),
  );

/** Runs the container of the Job's pod, and ends the pod with its exit code. */
async function runJob(name: string) {
  const pod = await placedPod(`${name}-`);
  const { args } = await containerOf(cluster, pod);
  const container = startProcess(process.execPath, args, { env: cloud.aws.env });
  const exitCode = Number(await container.exited);
  kubelets.setPods(({ metadata }) =>
    metadata.uid === pod.metadata.uid ? { exitCode } : undefined,
  );
  return { exitCode, output: container.output() };
}

test('a release goes from plan to plan, to doctor and to run, and only reads until then', async () => {
  const notes = await install('mode=plan,volumeLabels=true,args={--cluster-cidr=10.244.0.0/16}');
  const plan = await runJob('outtree-ccm-plan-1');
  expect(plan.output).toContain(`update Node ${machine.nodeName}`);
  expect(plan.output).toContain('create classic load balancer');
  expect(plan.exitCode).toBe(2);

  // Logs need a real kubelet.
  const commands = notes.match(/^ +kubectl (?!.* logs ).*/gm)!;
  const shown = await run('bash', ['-ec', commands.join('\n')], {
    KUBECONFIG: cluster.kubeconfig,
    KUBECACHEDIR: join(cluster.folder, 'kubectl'),
    PATH: `${dirname(await findProgram('kubectl'))}:${process.env.PATH}`,
  });
  expect(shown).toMatch(/condition met\n2$/);
  expect(await cluster.client.list(Pod, { namespace })).toHaveLength(1);

  await upgrade('mode=plan');
  expect(await jobs()).toEqual(['outtree-ccm-plan-2']);
  expect((await runJob('outtree-ccm-plan-2')).exitCode).toBe(2);

  await upgrade('mode=doctor');
  expect(await jobs()).toEqual(['outtree-ccm-doctor-3']);
  const doctor = await runJob('outtree-ccm-doctor-3');
  expect(doctor.output).toContain(`Node ${machine.nodeName} is not initialised`);
  expect(doctor.output).toMatch(/^ok +IAM/m);
  expect(doctor.exitCode).toBe(2);

  const requests = (await cluster.auditLog()).filter(({ user }) => user === ACCOUNT);
  expect(new Set(requests.map(({ decision }) => decision))).toEqual(new Set(['allow']));
  const rights = async (user: string) =>
    (await cluster.kubectl('auth', 'can-i', '--list', '-n', namespace, `--as=${user}`))
      .split('\n')
      .map((line) => line.replace(/ +/g, ' '));
  const anyAccounts = await rights(`${ACCOUNT}-other`);
  expect((await rights(ACCOUNT)).filter((line) => !anyAccounts.includes(line))).toEqual(
    ['nodes', 'persistentvolumes', 'services'].map((kind) => `${kind} [] [] [list watch]`),
  );

  await upgrade('mode=run');
  expect(await jobs()).toEqual([]);
  await waitFor('a manager', async () => (await manager())?.status.readyReplicas);
});

test('a running ccm gets its plan from a second release, and never gives way to one', async () => {
  await install('replicas=1,migrate.enabled=true,ebsCsiController.podDisruptionBudget=true');
  const running = await placedPod('outtree-ccm-');
  await expect(upgrade('mode=plan')).rejects.toThrow('would remove the ccm that the release ccm');

  const values = join(temporaryFolder(), 'values.yaml');
  writeFileSync(values, await onCluster('get', 'values', 'ccm', '--output=yaml'));
  await onCluster('upgrade', '--install', 'check', CHART, `--values=${values}`, '--set=mode=plan');
  expect((await runJob('outtree-ccm-plan-1')).exitCode).toBe(2);
  await onCluster(
    'upgrade',
    '--install',
    'check',
    CHART,
    `--values=${values}`,
    '--set=mode=doctor',
  );
  expect(await jobs()).toEqual(['outtree-ccm-doctor-2']);
  await onCluster('uninstall', 'check');

  const labelSelector = 'app.kubernetes.io/name=outtree-ccm';
  expect(await cluster.kubectl('get', 'pods', '-A', '-l', labelSelector, '-o=name')).toBe(
    `pod/${running.metadata.name}\n`,
  );
  expect((await manager())?.metadata.generation).toBe(1);
});

test('--reuse-values from a chart without the newer values restarts nothing', async () => {
  const older = temporaryFolder();
  cpSync(CHART, older, { recursive: true });
  const newer = /^(mode|extraVolume|podAnnotations|podLabels|affinity|migrate|shadowPort)/;
  const defaults = Object.entries(parse(readDeployFile('chart/values.yaml')) as object);
  writeFileSync(
    join(older, 'values.yaml'),
    JSON.stringify(Object.fromEntries(defaults.filter(([key]) => !newer.test(key)))),
  );
  await install('replicas=1', older);
  await upgrade('replicas=1');
  expect((await manager())?.metadata.generation).toBe(1);
  await upgrade('migrate.enabled=true,podLabels.team=cloud');
  expect((await manager())?.spec.template.metadata?.labels).toHaveProperty('team', 'cloud');
});
