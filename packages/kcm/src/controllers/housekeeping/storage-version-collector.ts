import {
  type Controller,
  defineController,
  findCondition,
  keyOf,
  labelOf,
  reconcile,
  withCondition,
  withoutCondition,
} from '@outtree/controller-framework';
import { Lease, StorageVersion } from '@outtree/controller-framework/kinds';

const IDENTITY = 'apiserver.kubernetes.io/identity';
const API_SERVER = 'kube-apiserver';
const AGREED = 'AllEncodingVersionsEqual';
const namespace = 'kube-system';

type Status = StorageVersion['status'];

function serversOf({ status }: StorageVersion): string[] {
  return status.storageVersions?.map(({ apiServerID = '' }) => apiServerID) ?? [];
}

/** The status without these servers' entries, and with what the remaining ones agree on. */
function withoutServers(status: Status, gone: readonly string[], now: number): Status {
  const storageVersions = status.storageVersions?.filter(
    ({ apiServerID = '' }) => !gone.includes(apiServerID),
  );
  const encodings = [...new Set(storageVersions?.map(({ encodingVersion }) => encodingVersion))];
  const commonEncodingVersion = encodings.length === 1 ? encodings[0] : undefined;
  const wanted = commonEncodingVersion
    ? { status: 'True', reason: 'CommonEncodingVersionSet', message: 'All API servers agree' }
    : { status: 'False', reason: 'CommonEncodingVersionUnset', message: 'API servers disagree' };
  const conditions =
    findCondition(status.conditions, AGREED)?.reason === wanted.reason
      ? status.conditions
      : withCondition(
          withoutCondition(status.conditions, AGREED),
          { type: AGREED, ...wanted },
          now,
        );
  return { ...status, storageVersions, commonEncodingVersion, conditions };
}

export const storageVersionCollector: Controller = defineController({
  name: 'storageversion-garbage-collector-controller',
  aliases: ['storage-version-gc'],
  summary: 'Removes API servers that are gone from StorageVersions.',
  serviceAccount: 'storage-version-garbage-collector',
  gates: ['APIServerIdentity', 'StorageVersionAPI'],
  setup({ cache }) {
    const versions = cache.of(StorageVersion);
    const byServer = versions.index(serversOf);
    const leases = cache.metadataOf(Lease, {
      namespace,
      labelSelector: { matchLabels: { [IDENTITY]: API_SERVER } },
    });
    return reconcile(versions)
      .named('storage_version_garbage_collector_storageversions')
      .watches(
        leases,
        ({ metadata }) => byServer.get(metadata.name).map(keyOf),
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
        else await client.delete(StorageVersion, version, { ifUnchanged: true });
      });
  },
});
