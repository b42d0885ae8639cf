import { createCall } from '@outtree/cloud-provider-api';
import {
  type ClusterRole,
  Node,
  PersistentVolume,
  PersistentVolumeClaim,
} from '@outtree/controller-framework/kinds';
import {
  Kubelets,
  runControllers,
  startCluster,
  startProcess,
  waitFor,
} from '@outtree/controller-framework/testing';
import { kcm } from '@outtree/kcm';
import { expect, onTestFinished, test } from 'vitest';
import { CCM_USER, startCloud } from '../../src/cloud.js';
import { ccmCommand } from '../../src/managers.js';
import { openVolumes } from '../../src/sandbox/ebs.js';
import { kubeconfigOf } from './container.js';
import { CHART, helm } from './tools.js';

const name = 'outtree-ccm-migrate';
const namespace = 'kube-system';
const ACCOUNTS = `system:serviceaccount:${namespace}`;

test('the migrate role has the rights that the commands use, and no others', async () => {
  const cluster = await startCluster({ audit: true, users: { [CCM_USER]: [] } });
  onTestFinished(() => cluster.stop());
  const { client } = cluster;
  const cloud = await startCloud(cluster, new Kubelets(cluster, { schedule: false }));
  runControllers(cluster, kcm, { args: ['--controllers=persistentvolume-binder,pv-protection'] });
  await helm(
    'install',
    'ccm',
    CHART,
    `--kubeconfig=${cluster.kubeconfig}`,
    '--set=migrate.enabled=true,migrate.subjects[0].kind=User,migrate.subjects[0].name=operator',
  );

  // A bound in-tree volume that a stopped Node still holds.
  const volumes = await openVolumes(cluster, cloud);
  const call = createCall({ signal: new AbortController().signal });
  const zone = cloud.network.zones[0].name;
  const { id } = await volumes.create({ name: 'data', sizeGiB: 1, zone }, call);
  const volumeID = `aws://${zone}/${id}`;
  const shape = { accessModes: ['ReadWriteOnce'], storageClassName: '' };
  const size = { storage: '1Gi' };
  await client.create(PersistentVolume, {
    metadata: { name: 'data' },
    spec: { ...shape, capacity: size, awsElasticBlockStore: { volumeID } },
  });
  const claim = await client.create(PersistentVolumeClaim, {
    metadata: { namespace: 'default', name: 'data' },
    spec: { ...shape, volumeName: 'data', resources: { requests: size } },
  });
  const machine = await cloud.addMachine('old');
  await volumes.attach(id, machine.node, call);
  await cloud.aws.ec2.stopInstances({ InstanceIds: [machine.id] });
  const volumesAttached = [{ name: `kubernetes.io/aws-ebs/${volumeID}`, devicePath: '' }];
  const node = (await client.get(Node, { name: machine.nodeName }))!;
  await client.patch(Node, node, { status: { volumesAttached } }, { subresource: 'status' });
  await waitFor(
    'the binding',
    async () => (await client.get(PersistentVolumeClaim, claim.metadata))?.status.phase === 'Bound',
  );

  const identity = `--kubeconfig=${await kubeconfigOf(cluster, name)}`;
  for (const [words, result] of [
    ['check', /in-tree-attachment/],
    ['check --fix', /Fixed\./],
    ['convert data --yes', /is now native CSI/],
    ['convert data --rollback --yes', /is now in-tree/],
  ] as const) {
    const subcommand = ['migrate', ...words.split(' ')];
    const { program, args, env } = await ccmCommand('ours', cluster, cloud, [identity], subcommand);
    const command = startProcess(program, args, { env });
    await command.exited;
    expect(command.output()).toMatch(result);
  }

  const requests = (await cluster.auditLog()).filter(({ user }) => user === `${ACCOUNTS}:${name}`);
  expect(requests.filter(({ decision }) => decision !== 'allow')).toEqual([]);
  const used = requests.map(
    ({ verb, resource, subresource }) =>
      `${verb} ${[resource, subresource].filter(Boolean).join('/')}`,
  );
  const listed = await cluster.kubectl('get', 'clusterrole,role', name, '-n', namespace, '-o=json');
  const { items: roles } = JSON.parse(listed) as { items: ClusterRole[] };
  const granted = roles
    .flatMap((role) => role.rules!)
    .flatMap(({ verbs, resources }) =>
      verbs.flatMap((verb) => resources!.map((each) => `${verb} ${each}`)),
    );
  expect(new Set(used)).toEqual(new Set(granted));

  const mayDelete = (user: string, resource: string) =>
    cluster.kubectl('auth', 'can-i', 'delete', resource, '-n', namespace, `--as=${user}`);
  for (const resource of ['persistentvolumes', 'configmaps']) {
    expect(await mayDelete('operator', resource)).toBe('yes\n');
    await expect(mayDelete(`${ACCOUNTS}:outtree-ccm`, resource)).rejects.toMatchObject({
      stdout: 'no\n',
    });
  }
});
