import type { CloudProvider, ProviderDefinition } from '@outtree/cloud-provider-api';
import { connect } from './cloud.js';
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
import { AwsLoadBalancers } from './load-balancers/load-balancers.js';
import { AwsRoutes } from './routes/routes.js';
import { createVolumes } from './volumes/volumes.js';

/** Credentials come from the AWS SDK's standard chain, and all else from the cloud config. */
export const awsProvider: ProviderDefinition = {
  name: 'aws',

  async create(environment, call): Promise<CloudProvider> {
    const cloud = await connect(environment, call);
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
      loadBalancers: new AwsLoadBalancers(resources),
      diagnostics: createDiagnostics(resources),
      orphans: createOrphans(resources),
      close: () => cloud.clients.close(),
    };
  },
};
