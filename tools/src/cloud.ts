import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Taints } from '@outtree/cloud-provider-api';
import { ClusterRole, ClusterRoleBinding } from '@outtree/controller-framework/kinds';
import type { Kubelets, NodeOptions, TestCluster } from '@outtree/controller-framework/testing';
import {
  type AwsCluster,
  type GlobalKeys,
  type InstanceOptions,
  type LaunchedInstance,
  startAws,
  type TestAws,
} from './aws/index.js';

/** Give this to `startCluster` as one of its `users`. */
export const CCM_USER = 'cloud-controller-manager';

/** What the ClusterRole that comes with the AWS cloud-controller-manager allows. */
const STOCK_RIGHTS = {
  events: 'create patch update',
  nodes: '*',
  'nodes/status': 'patch',
  services: 'list patch update watch',
  'services/status': 'list patch update watch',
  serviceaccounts: 'create get list watch',
  'serviceaccounts/token': 'create',
  persistentvolumes: 'get list update watch',
  leases: 'create get list watch update',
};

export interface MachineOptions extends InstanceOptions {
  /** Register the Node as its kubelet would under an external cloud, for ccm to initialise. */
  readonly uninitialised?: boolean;
  readonly node?: NodeOptions;
}

export interface Machine extends LaunchedInstance {
  readonly name: string;
  /** Its private DNS name. */
  readonly nodeName: string;
}

/** An AWS account in moto, with the network of one cluster. */
export interface TestCloud {
  readonly aws: TestAws;
  readonly network: AwsCluster;
  readonly configFile: string;
  readonly machines: readonly Machine[];
  /** Rewrites `configFile` with these further keys. */
  configure(keys: GlobalKeys): void;
  /** Launches an instance, and registers its Node. */
  addMachine(name: string, options?: MachineOptions): Promise<Machine>;
}

/** Starts moto beside the cluster, until that stops, and gives ccm's user the stock role. */
export async function startCloud(cluster: TestCluster, kubelets: Kubelets): Promise<TestCloud> {
  const aws = await startAws();
  cluster.onStop(() => aws.stop());
  const network = await aws.createCluster();
  const configFile = join(cluster.folder, 'cloud.conf');
  const configure = (keys: GlobalKeys): void =>
    writeFileSync(configFile, aws.cloudConfig(network, keys));
  configure({});
  await grantStockRole(cluster);

  const machines: Machine[] = [];
  async function addMachine(
    name: string,
    { uninitialised, node, ...options }: MachineOptions = {},
  ): Promise<Machine> {
    const instance = await network.launchInstance({ name, ...options });
    const machine = { ...instance, name, nodeName: instance.privateDnsName };
    machines.push(machine);
    const taints = [{ key: Taints.uninitialized, value: 'true', effect: 'NoSchedule' }];
    await kubelets.addNode(machine.nodeName, {
      ...(uninitialised ? { taints } : { providerID: instance.providerID }),
      ...node,
    });
    return machine;
  }
  return { aws, network, configFile, machines, configure, addMachine };
}

async function grantStockRole({ client }: TestCluster): Promise<void> {
  const metadata = { name: 'system:cloud-controller-manager' };
  const rules = Object.entries(STOCK_RIGHTS).map(([resource, verbs]) => ({
    apiGroups: [resource === 'leases' ? 'coordination.k8s.io' : ''],
    resources: [resource],
    verbs: verbs.split(' '),
  }));
  await client.create(ClusterRole, { metadata, rules });
  await client.create(ClusterRoleBinding, {
    metadata,
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', ...metadata },
    subjects: [{ kind: 'User', name: CCM_USER }],
  });
}
