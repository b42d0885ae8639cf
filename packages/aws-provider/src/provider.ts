import type { CloudProvider, ProviderDefinition } from '@outtree/cloud-provider-api';
import { sharedRead } from './clients/batcher.js';
import { AwsError } from './clients/errors.js';
import { type Cloud, connect } from './cloud.js';
import { type Capabilities, deferred } from './deferred-provider.js';
import { createDiagnostics } from './inspection/diagnostics.js';
import { createOrphans } from './inspection/orphans.js';
import { availabilityZones } from './instances/availability-zones.js';
import { fargateTasks } from './instances/fargate.js';
import { InstanceStore } from './instances/instance-store.js';
import { createInstanceTags } from './instances/instance-tags.js';
import { createInstances } from './instances/instances.js';
import { Locator } from './instances/locate.js';
import { createZones } from './instances/zones.js';
import { Account } from './load-balancers/account.js';
import { AwsRoutes } from './routes/routes.js';
import { createVolumes } from './volumes/volumes.js';
import { OwnInstanceNotSeen } from './whereabouts.js';
import { WitnessedLoadBalancers } from './witnessed-load-balancers.js';

/** Credentials come from the AWS SDK's standard chain, and all else from the cloud config. */
export const awsProvider: ProviderDefinition = {
  name: 'aws',

  async create(environment, call): Promise<CloudProvider> {
    const { findCloud, close } = await connect(environment, call);
    try {
      return { ...capabilitiesOf(await findCloud(call.signal)), close };
    } catch (error) {
      if (!(error instanceof AwsError || error instanceof OwnInstanceNotSeen)) {
        close();
        throw error;
      }
    }
    // The credentials may yet be put right, and the host stays up meanwhile.
    let built: Capabilities | undefined;
    const build = sharedRead(
      environment.clock,
      async (signal) => (built ??= capabilitiesOf(await findCloud(signal))),
    );
    return { ...deferred(async (signal) => built ?? build(signal)), close };
  },
};

function capabilitiesOf(cloud: Cloud): Capabilities {
  const store = new InstanceStore(cloud);
  const locator = new Locator(cloud, store);
  const findTask = fargateTasks(cloud);
  const findZone = availabilityZones(cloud);
  const resources = { cloud, store, findZone, account: new Account(cloud) };
  return {
    instances: createInstances(cloud, locator, findTask),
    zones: createZones(cloud, locator, findTask, findZone),
    instanceTags: createInstanceTags(cloud, locator),
    routes: new AwsRoutes(cloud, store, locator),
    volumes: createVolumes(cloud, locator),
    loadBalancers: new WitnessedLoadBalancers(resources),
    diagnostics: createDiagnostics(resources),
    orphans: createOrphans(resources),
  };
}
