import { join } from 'node:path';
import {
  Kubelets,
  type RunningProcess,
  startCluster,
  startProcess,
  type TestCluster,
} from '@outtree/controller-framework/testing';
import { CCM_USER, startCloud, type TestCloud } from '../cloud.js';
import { ccmCommand, kcmCommand, type ManagerCommand } from '../managers.js';

const CLUSTER_CIDR = '--cluster-cidr=10.244.0.0/16';
export const KCM_FLAGS = ['--cloud-provider=external', '--allocate-node-cidrs', CLUSTER_CIDR];
export const CCM_FLAGS = [CLUSTER_CIDR];

/** A whole cluster on loopback, run by our two binaries, on an AWS that is moto. */
export interface Sandbox {
  readonly cluster: TestCluster;
  readonly kubelets: Kubelets;
  readonly cloud: TestCloud;
  readonly managers: Readonly<Record<'kcm' | 'ccm', RunningProcess>>;
}

/** `cluster.stop` stops all of it. */
export async function startSandbox(progress: (step: string) => void): Promise<Sandbox> {
  progress('Starting etcd, kube-apiserver and kube-scheduler');
  const cluster = await startCluster({ serviceAccountAdmission: true, users: { [CCM_USER]: [] } });
  await cluster.startScheduler();
  progress('Starting moto, which stands in for AWS');
  const kubelets = new Kubelets(cluster, { schedule: false });
  const cloud = await startCloud(cluster, kubelets);

  progress('Starting kcm and ccm');
  const launch = (name: string, { program, args, env }: ManagerCommand): RunningProcess => {
    const manager = startProcess(program, args, {
      env,
      logFile: join(cluster.folder, `${name}.log`),
    });
    cluster.onStop(() => manager.stop());
    return manager;
  };
  const managers = {
    kcm: launch('kcm', await kcmCommand('ours', cluster, ['-v=2', ...KCM_FLAGS])),
    ccm: launch('ccm', await ccmCommand('ours', cluster, cloud, ['-v=2', ...CCM_FLAGS])),
  };
  return { cluster, kubelets, cloud, managers };
}
