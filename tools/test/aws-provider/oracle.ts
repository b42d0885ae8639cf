import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startProcess, type TestCluster } from '@outtree/controller-framework/testing';
import { findUpstreamCcm } from '../../src/programs.js';
import type { useAws } from './harness.js';

type World = ReturnType<typeof useAws>;

/** The flags with which either manager serves this cluster and account. */
export function cloudFlags(cluster: TestCluster, world: World): string[] {
  const config = join(cluster.folder, 'cloud.conf');
  writeFileSync(config, world.aws.cloudConfig(world.cluster));
  return ['--cloud-provider=aws', `--cloud-config=${config}`];
}

/** The provider of Kubernetes 1.25. It ends with the cluster at the latest. */
export async function startUpstream(cluster: TestCluster, world: World, ...more: string[]) {
  const flags = [
    ...cloudFlags(cluster, world),
    '--leader-elect=false',
    '--secure-port=0',
    `--kubeconfig=${cluster.kubeconfig}`,
    ...more,
  ];
  const upstream = startProcess(await findUpstreamCcm(), flags, { env: world.aws.env });
  cluster.onStop(() => upstream.stop());
  return upstream;
}
