import { readFileSync } from 'node:fs';
import { awsProvider } from '@outtree/aws-provider';
import { createCall, type Volumes } from '@outtree/cloud-provider-api';
import { systemClock } from '@outtree/controller-framework';
import type { TestCluster } from '@outtree/controller-framework/testing';
import type { TestCloud } from '../cloud.js';

/** The AWS provider's volumes, on moto and in this process, until the cluster stops. */
export async function openVolumes(
  cluster: Pick<TestCluster, 'onStop'>,
  cloud: Pick<TestCloud, 'aws' | 'configFile'>,
): Promise<Volumes> {
  // The SDK takes its keys from the environment.
  Object.assign(process.env, cloud.aws.env);
  const ignore = (): void => undefined;
  const provider = await awsProvider.create(
    {
      config: { path: cloud.configFile, text: readFileSync(cloud.configFile, 'utf8') },
      clusterName: 'kubernetes',
      log: { info: ignore, warn: ignore },
      clock: systemClock,
    },
    createCall({ signal: new AbortController().signal }),
  );
  cluster.onStop(() => provider.close?.());
  if (!provider.volumes) throw new Error('the AWS provider has no volumes');
  return provider.volumes;
}
