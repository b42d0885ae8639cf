import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Taints } from '@outtree/cloud-provider-api';
import { type Client, isConditionTrue } from '@outtree/controller-framework';
import { CSINode, Node } from '@outtree/controller-framework/kinds';
import {
  connect,
  pinnedProgram,
  runControllers,
  startProcess,
} from '@outtree/controller-framework/testing';
import { type AwsCluster, startAws, type TestAws } from '../aws/index.js';
import { ROOT } from '../packaging/workspace.js';
import { findDeployTool } from '../programs.js';
import { ebsDriver } from '../sandbox/ebs-driver.js';
import { openVolumes } from '../sandbox/ebs.js';
import { buildFolder, buildImage } from './build-image.js';
import { serveEbsNodePlugin } from './ebs-node-plugin.js';
import { ImageLayout } from './image-layout.js';
import { API_PORT, initControlPlane, joinWorker, POD_RANGE, SERVICE_RANGE } from './kubeadm.js';
import type { Site } from './machine.js';
import { RealNode } from './real-node.js';
import { Registry } from './registry.js';
import { run } from './run.js';
import { servingApprover } from './serving-approver.js';
import { until } from './until.js';
import { GATEWAY, Vpc } from './vpc.js';

export const ETCD_URL = `http://${GATEWAY}:2379`;

export interface Blueprint {
  /** For the kubeconfig, the cloud config and etcd's data. */
  readonly folder: string;
  readonly site: Site;
  readonly images: string;
  readonly npmHome: string;
  /** Whether kcm is the static pod, or upstream's manager. */
  readonly ours: boolean;
}

/** A kubeadm cluster of real Nodes, on an AWS that is moto. It ends with this process. */
export interface RealCluster {
  readonly folder: string;
  readonly ours: boolean;
  readonly kubeconfig: string;
  readonly client: Client;
  /** For the framework's test helpers. There is nothing to do, as all ends with this process. */
  onStop(): void;
  readonly aws: TestAws;
  readonly configFile: string;
  readonly controlPlane: RealNode;
  /** Also those that have been turned off. */
  readonly workers: readonly RealNode[];
  /** Launches an instance and joins it. Resolves once pods can use it. */
  addWorker(): Promise<RealNode>;
  /** Runs kubectl as the administrator, and gives it `input`. */
  kubectl(args: readonly string[], input?: string): Promise<string>;
  /** Builds the Dockerfile of a folder, so that the Nodes can pull it. */
  buildImage(folder: string, image: string): Promise<void>;
  /** Runs helm as the administrator, in kube-system. */
  helm(...args: string[]): Promise<string>;
  /** Installs or upgrades the chart as the release `ccm`, with this cluster's values and then these. */
  installChart(...args: string[]): Promise<string>;
}

export async function startRealCluster(
  { folder, site, images, npmHome, ours }: Blueprint,
  progress: (step: string) => void,
): Promise<RealCluster> {
  progress('Starting the network, etcd, and moto, which stands in for AWS');
  const vpc = await Vpc.start(site);
  const registry = await Registry.start(GATEWAY);
  await registry.add(new ImageLayout(images));
  const nodes: RealNode[] = [];

  progress('Building the image from deploy/Dockerfile');
  const [, { aws, network, configFile }] = await Promise.all([
    buildImage(vpc.router, registry, npmHome),
    startAccount(folder),
    startEtcd(folder, site.logs),
  ]);
  void vpc.followRouteTable(
    aws,
    network,
    (id) => nodes.find(({ instance }) => instance.id === id)?.instance.privateIp,
  );
  const launch = async (name: string): Promise<RealNode> => {
    const instance = await network.launchInstance({ name });
    const node = await RealNode.start(name, instance, { site, vpc, registry });
    nodes.push(node);
    return node;
  };

  progress(`Running kubeadm init, with ${ours ? 'kcm' : "upstream's manager"} as the static pod`);
  const controlPlane = await launch('control-plane');
  const kubeconfig = join(folder, 'admin.conf');
  writeFileSync(kubeconfig, await initControlPlane(controlPlane, { etcdUrl: ETCD_URL, ours }));
  await vpc.route(SERVICE_RANGE, controlPlane.instance.privateIp);
  const { client } = await connect(kubeconfig);
  const untilExit = { kubeconfig, onStop: () => undefined };
  const volumes = await openVolumes(untilExit, { aws, configFile });
  runControllers(untilExit, [ebsDriver(volumes, { realKubelets: true }), servingApprover]);

  const kubectlProgram = await pinnedProgram('kubectl');
  const kubectl = (args: readonly string[], input?: string): Promise<string> =>
    run([kubectlProgram, `--kubeconfig=${kubeconfig}`, ...args], { input });
  const helmProgram = await findDeployTool('helm');
  const helm = (...args: string[]): Promise<string> =>
    run([helmProgram, `--kubeconfig=${kubeconfig}`, '--namespace=kube-system', ...args]);
  const values = join(folder, 'values.json');
  writeFileSync(values, JSON.stringify(chartValues(aws, controlPlane)));
  const settings = [`--values=${values}`, `--set-file=cloudConfig=${configFile}`];
  const installChart = (...args: string[]): Promise<string> =>
    helm('upgrade', '--install', 'ccm', join(ROOT, 'deploy/chart'), ...settings, ...args);

  const workers: RealNode[] = [];
  let launched = 0;
  async function addWorker(): Promise<RealNode> {
    const node = await launch(`worker-${++launched}`);
    workers.push(node);
    await joinWorker(node, controlPlane);
    await makeUsable(node, client, aws);
    return node;
  }

  progress('Installing ccm from the chart, and joining two workers');
  await installChart();
  await Promise.all([makeUsable(controlPlane, client, aws), addWorker(), addWorker()]);
  const parts = { ...untilExit, folder, ours, client, aws, configFile, controlPlane, workers };
  return {
    ...parts,
    addWorker,
    kubectl,
    helm,
    installChart,
    buildImage: (source, image) => buildFolder(vpc.router, registry, source, image),
  };
}

async function startAccount(
  folder: string,
): Promise<{ aws: TestAws; network: AwsCluster; configFile: string }> {
  const aws = await startAws(GATEWAY);
  const network = await aws.createCluster({ zones: 1 });
  const configFile = join(folder, 'cloud.conf');
  writeFileSync(configFile, aws.cloudConfig(network));
  return { aws, network, configFile };
}

async function startEtcd(folder: string, logs: string): Promise<void> {
  const urls = [`--listen-client-urls=${ETCD_URL}`, `--advertise-client-urls=${ETCD_URL}`];
  const etcd = startProcess(
    await pinnedProgram('etcd'),
    [`--data-dir=${join(folder, 'etcd')}`, '--unsafe-no-fsync', ...urls],
    { logFile: join(logs, 'etcd.log') },
  );
  await etcd.waitFor('it serves', () => etcd.output().includes('ready to serve client requests'));
}

function chartValues(aws: TestAws, { instance }: RealNode): object {
  // kube-proxy waits for its Node's address, which only ccm can give.
  const apiServer = {
    KUBERNETES_SERVICE_HOST: instance.privateIp,
    KUBERNETES_SERVICE_PORT: String(API_PORT),
  };
  return {
    replicas: 1,
    args: [`--cluster-cidr=${POD_RANGE}`],
    env: Object.entries({ ...aws.env, ...apiServer }).map(([name, value]) => ({ name, value })),
  };
}

async function makeUsable(joined: RealNode, client: Client, aws: TestAws): Promise<void> {
  const { name } = joined;
  // A kubelet registers a driver only once, and fails at that until it has a Node.
  await until(`${name} to register`, () => client.get(CSINode, { name }));
  await serveEbsNodePlugin(joined, aws);
  const isStartingTaint = ({ key }: { key: string }): boolean =>
    key === Taints.uninitialized || key.startsWith('node.kubernetes.io/');
  await until(`${name} to be initialised, routed and ready`, async () => {
    const [node, drivers] = [await client.get(Node, { name }), await client.get(CSINode, { name })];
    // The API server sends null for none.
    const hasDriver = Boolean(drivers?.spec.drivers);
    const routed = node?.status.conditions?.some(({ reason }) => reason === 'RouteCreated');
    const ready = isConditionTrue(node?.status.conditions, 'Ready');
    return routed && ready && !node?.spec.taints?.some(isStartingTaint) && hasDriver;
  });
}
