import type { TestCluster } from '@outtree/controller-framework/testing';
import { findUpstreamKcm, ourBinary } from './programs.js';

export type Implementation = 'upstream' | 'ours';

export const KCM_USER = 'system:kube-controller-manager';

export interface ManagerCommand {
  readonly program: string;
  readonly args: readonly string[];
  readonly env?: NodeJS.ProcessEnv;
}

/** A controller manager with the stock RBAC and per-controller credentials. Later flags win. */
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
  // It would otherwise create a folder under /usr.
  return {
    program: await findUpstreamKcm(),
    args: [`--flex-volume-plugin-dir=${cluster.folder}/flex`, ...args],
  };
}
