import {
  ApiError,
  type Client,
  type Context,
  type Controller,
  defineController,
  discover,
  ignoring,
  isConditionTrue,
  isConflict,
  isNamespaceGone,
  isNotFound,
  type Kind,
  mapConcurrently,
  messageOf,
  type Outcome,
  reconcile,
  requeueAfter,
  timestamp,
  type Whole,
} from '@outtree/controller-framework';
import { parseInt64 } from '@outtree/controller-framework/component';
import { StorageVersionMigration } from '@outtree/controller-framework/kinds';

const NAME = 'storage-version-migrator-controller';
const REASONS = {
  Running: 'StorageVersionMigrationInProgress',
  Succeeded: 'StorageVersionMigrationSucceeded',
  Failed: 'StorageVersionMigrationFailed',
};
/** A CustomResourceDefinition that is applied with the migration takes a moment to be served. */
const DISCOVERY_GRACE_MS = 60_000;
const REDISCOVERY_MS = 5000;
const LONGEST_PASS_MS = 24 * 3_600_000;
const WRITES_AT_ONCE = 8;

type Status = StorageVersionMigration['status'];

/** The status with this condition true, and no other. */
function inPhase(
  status: Status,
  type: keyof typeof REASONS,
  now: number,
  message?: string,
): Status {
  if (isConditionTrue(status.conditions, type)) return status;
  const earlier = (status.conditions ?? [])
    .filter((condition) => condition.type !== type)
    .map((condition) => ({ ...condition, status: 'False' }));
  const lastUpdateTime = timestamp(now);
  const condition = { type, status: 'True', reason: REASONS[type], message, lastUpdateTime };
  return { ...status, conditions: [...earlier, condition] };
}

export const storageVersionMigrator: Controller = defineController({
  name: NAME,
  aliases: ['svm'],
  summary:
    'Rewrites every object of a resource, so that it is stored in the current version and key.',
  serviceAccount: NAME,
  gates: ['StorageVersionMigrator', 'InformerResourceVersion'],
  rateFactor: { qps: 20, burst: 100 },
  setup: ({ cache }) =>
    reconcile(cache.of(StorageVersionMigration))
      .named(NAME)
      .timeout(LONGEST_PASS_MS)
      .with((migration, context) =>
        ['Succeeded', 'Failed'].some((type) => isConditionTrue(migration.status.conditions, type))
          ? undefined
          : migrate(migration, context),
      ),
});

async function migrate(
  cached: Whole<StorageVersionMigration>,
  { client, clock }: Context,
): Promise<Outcome> {
  let migration = cached;
  const report = async (
    type: keyof typeof REASONS,
    message?: string,
    more?: Status,
  ): Promise<void> => {
    const status = inPhase({ ...migration.status, ...more }, type, clock.now(), message);
    migration = await client.updateStatus(StorageVersionMigration, migration, status);
  };
  const { group, version = '', resource = '' } = migration.spec.resource;
  const apiVersion = group ? `${group}/${version}` : version;
  const { kinds, unavailable } = await discover(client);
  if (unavailable.includes(apiVersion)) throw new Error(`${apiVersion} does not answer`);
  const kind = kinds.find((each) => each.apiVersion === apiVersion && each.plural === resource);
  if (!kind) {
    const ageMs = clock.now() - Date.parse(migration.metadata.creationTimestamp);
    if (ageMs < DISCOVERY_GRACE_MS) return requeueAfter(REDISCOVERY_MS);
    return report('Failed', `The API server serves no ${resource} in ${apiVersion}`);
  }
  if (!['list', 'patch'].every((verb) => kind.verbs.includes(verb)))
    return report('Failed', `${resource} cannot be listed and patched`);

  const resourceVersion = migration.status.resourceVersion ?? (await latestVersion(kind, client));
  await report('Running', undefined, { resourceVersion });
  try {
    await rewriteAll(kind, resourceVersion, client);
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return report('Failed', `An object cannot be rewritten: ${messageOf(error)}`);
  }
  return report('Succeeded');
}

/** Trying again would give the same answer. */
function isRefusal(error: unknown): boolean {
  return error instanceof ApiError && [400, 403, 405, 413, 422].includes(error.code);
}

async function latestVersion({ group, apiVersion, plural }: Kind, client: Client): Promise<string> {
  const path = `/${group ? 'apis' : 'api'}/${apiVersion}/${plural}`;
  const page = await client.getPath(path, { query: { limit: 1 } });
  return (page as { metadata: { resourceVersion: string } }).metadata.resourceVersion;
}

/** An object that was written since the migration began is done, so a second pass resumes. */
async function rewriteAll(kind: Kind, since: string, client: Client): Promise<void> {
  await mapConcurrently(await client.listMetadata(kind), WRITES_AT_ONCE, async ({ metadata }) => {
    const { namespace, name, uid, resourceVersion } = metadata;
    if ((parseInt64(resourceVersion) ?? NaN) > (parseInt64(since) ?? NaN)) return;
    // With its UID and version, an apply can neither revive an object nor hit a namesake.
    await client
      .because('StorageMigration')
      .apply(kind, { metadata: { namespace, name, uid, resourceVersion } }, { fieldManager: NAME })
      .catch(ignoring(isConflict, isNotFound, isNamespaceGone));
  });
}
