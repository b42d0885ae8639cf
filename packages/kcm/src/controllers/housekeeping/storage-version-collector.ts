import {
  type Controller,
  defineController,
  labelOf,
  reconcile,
} from '@outtree/controller-framework';
import { Lease, StorageVersion } from '@outtree/controller-framework/kinds';
import { serversOf, withoutServers } from './storage-version-status.js';

const IDENTITY = 'apiserver.kubernetes.io/identity';
const API_SERVER = 'kube-apiserver';
const namespace = 'kube-system';

export const storageVersionCollector: Controller = defineController({
  name: 'storageversion-garbage-collector-controller',
  aliases: ['storage-version-gc'],
  summary: 'Removes API servers that are gone from StorageVersions.',
  serviceAccount: 'storage-version-garbage-collector',
  gates: ['APIServerIdentity', 'StorageVersionAPI'],
  removals: {
    ApiServersGone: 'A StorageVersion whose API servers are all gone.',
  },
  setup({ cache }) {
    const versions = cache.of(StorageVersion);
    const leases = cache.metadataOf(Lease, {
      namespace,
      labelSelector: { matchLabels: { [IDENTITY]: API_SERVER } },
    });
    return reconcile(versions)
      .named('storage_version_garbage_collector_storageversions')
      .references(
        leases,
        (version) => serversOf(version).map((name) => ({ namespace, name })),
        () => false,
      )
      .with(async (version, { client, clock }) => {
        const gone: string[] = [];
        for (const name of serversOf(version)) {
          const lease =
            leases.get({ namespace, name }) ?? (await client.get(Lease, { namespace, name }));
          if (!lease || labelOf(lease, IDENTITY) !== API_SERVER) gone.push(name);
        }
        if (gone.length === 0) return;
        const status = withoutServers(version.status, gone, clock.now());
        if (status.storageVersions?.length)
          await client.updateStatus(StorageVersion, version, status);
        else
          await client
            .because('ApiServersGone')
            .delete(StorageVersion, version, { ifUnchanged: true });
      });
  },
});
