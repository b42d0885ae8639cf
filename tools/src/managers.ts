import type { TestCluster } from '@outtree/controller-framework/testing';
import { CCM_USER, type TestCloud } from './cloud.js';
import { findUpstreamCcm, findUpstreamKcm, ourBinary } from './programs.js';

export type Implementation = 'upstream' | 'ours';

export const KCM_USER = 'system:kube-controller-manager';
/** Kubernetes 1.25 would otherwise take kcm's Lease. */
export const SHARED_CCM_LEASE = '--leader-elect-resource-name=cloud-controller-manager';

export interface ManagerCommand {
  readonly program: string;
  readonly args: readonly string[];
  readonly env?: NodeJS.ProcessEnv;
}

/**
 * A controller manager with the stock RBAC and per-controller credentials. Later flags win.
 * Upstream's is of the cluster's release.
 */
export async function kcmCommand(
  implementation: Implementation,
  cluster: TestCluster,
  flags: readonly string[] = [],
  subcommand: readonly string[] = [],
): Promise<ManagerCommand> {
  const args = [
    ...subcommand,
    `--kubeconfig=${cluster.kubeconfigFor(KCM_USER)}`,
    '--use-service-account-credentials',
    '--secure-port=0',
    `--root-ca-file=${cluster.caFile}`,
    ...flags,
  ];
  if (implementation === 'ours')
    return { program: process.execPath, args: [ourBinary('kcm'), ...args] };
  const { minor } = (await cluster.client.getPath('/version')) as { minor: string };
  // It would otherwise create a folder under /usr.
  return {
    program: await findUpstreamKcm(`1.${minor}`),
    args: [`--flex-volume-plugin-dir=${cluster.folder}/flex`, ...args],
  };
}

type Account = Pick<TestCloud, 'aws' | 'configFile'>;

function cloudFlags({ configFile }: Account): string[] {
  return ['--cloud-provider=aws', `--cloud-config=${configFile}`, '--secure-port=0'];
}

/** A cloud controller manager for moto. */
export async function ccmCommand(
  implementation: Implementation,
  cluster: TestCluster,
  cloud: TestCloud,
  flags: readonly string[] = [],
  subcommand: readonly string[] = [],
): Promise<ManagerCommand> {
  if (implementation === 'upstream') return upstreamCcmCommand(cluster, cloud, flags);
  const identity = `--kubeconfig=${cluster.kubeconfigFor(CCM_USER)}`;
  return {
    program: process.execPath,
    args: [ourBinary('ccm'), ...subcommand, identity, ...cloudFlags(cloud), ...flags],
    env: cloud.aws.env,
  };
}

/** Upstream's is the AWS provider built into Kubernetes 1.25. */
export async function upstreamCcmCommand(
  { kubeconfig }: Pick<TestCluster, 'kubeconfig'>,
  cloud: Account,
  flags: readonly string[],
): Promise<ManagerCommand> {
  const has = (name: string): boolean => flags.some((flag) => flag.startsWith(`--${name}=`));
  const controllers = has('controllers')
    ? []
    : ['--controllers=service,route,cloud-node-lifecycle'];
  // It makes routes only if it also believes that it allocates their ranges.
  const routes = has('cluster-cidr') ? ['--allocate-node-cidrs'] : [];
  return {
    program: await findUpstreamCcm(),
    args: [`--kubeconfig=${kubeconfig}`, ...controllers, ...routes, ...cloudFlags(cloud), ...flags],
    env: cloud.aws.env,
  };
}
