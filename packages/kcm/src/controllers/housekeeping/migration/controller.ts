import {
  changed,
  type Context,
  type Controller,
  defineController,
  discover,
  messageOf,
  type Outcome,
  reconcileKeys,
  requeueAfter,
  type Whole,
} from '@outtree/controller-framework';
import { CustomResourceDefinition } from '@outtree/controller-framework/kinds';
import { StorageVersionMigration } from '../../../kinds.js';
import {
  conditionsIn,
  hasEnded,
  isIn,
  needsWork,
  nextAmong,
  type Phase,
  resourceOf,
  targetOf,
} from './phases.js';
import { isRefusal, latestVersion, rewriteAll } from './rewrite.js';
import { atEnd, atStart, type DefinitionStatus } from './stored-versions.js';

const NAME = 'storage-version-migrator-controller';
/** A CustomResourceDefinition that is applied with the migration takes a moment to be served. */
const DISCOVERY_GRACE_MS = 60_000;
/** Every API server must store in a definition's new version before the rewriting begins. */
const STORAGE_LAG_MS = 2000;
const REDISCOVERY_MS = 5000;
const LONGEST_PASS_MS = 24 * 3_600_000;

export const storageVersionMigrator: Controller = defineController({
  name: NAME,
  aliases: ['svm'],
  summary:
    'Rewrites every object of a resource, so that it is stored in the current version and key.',
  serviceAccount: NAME,
  gates: ['StorageVersionMigrator', 'InformerResourceVersion'],
  rateFactor: { qps: 20, burst: 100 },
  setup({ cache, gates }) {
    const trims = gates.enabled('MigrationTrimsStoredVersions');
    const migrations = cache.of(StorageVersionMigration);
    const byResource = migrations.index(resourceOf);
    return reconcileKeys()
      .named(NAME)
      .timeout(LONGEST_PASS_MS)
      .watches(migrations, resourceOf, changed(needsWork))
      .withKey((resource, context) => {
        const migration = nextAmong(byResource.get(resource));
        return migration && migrate(migration, trims, context);
      });
  },
});

async function migrate(
  cached: Whole<StorageVersionMigration>,
  trims: boolean,
  context: Context,
): Promise<Outcome> {
  const { client, clock, signal } = context;
  const name = resourceOf(cached);
  let migration = cached;
  const report = async (phase: Phase, message: string, more?: object): Promise<void> => {
    const conditions = conditionsIn(migration, phase, message, clock.now());
    const status = { ...migration.status, ...more, conditions };
    migration = await client.updateStatus(StorageVersionMigration, migration, status);
  };
  const end = async (phase: Phase, message: string): Promise<undefined> => {
    if (trims)
      await mark(name, (found) => atEnd(found, phase === 'Succeeded', clock.now()), context);
    await report(phase, message);
    return undefined;
  };
  if (hasEnded(migration))
    return end(isIn(migration, 'Succeeded') ? 'Succeeded' : 'Failed', 'The migration has ended');

  const kind = targetOf(migration, await discover(client));
  if (kind === 'unknown') throw new Error(`the API of ${name} does not answer`);
  if (!kind) {
    const ageMs = clock.now() - Date.parse(migration.metadata.creationTimestamp);
    if (ageMs < DISCOVERY_GRACE_MS) return requeueAfter(REDISCOVERY_MS);
    return end('Failed', `The API server does not serve ${name} as the migration names it`);
  }
  if (!['list', 'patch'].every((verb) => kind.verbs.includes(verb)))
    return end('Failed', `${name} cannot be listed and patched`);

  let resourceVersion = migration.status?.resourceVersion;
  if (!resourceVersion) {
    if (trims && (await mark(name, (found) => atStart(found, clock.now()), context)))
      await clock.sleep(STORAGE_LAG_MS, signal);
    resourceVersion = await latestVersion(kind, client);
    await report('Running', 'The migration has begun', { resourceVersion });
  }
  let total: number;
  try {
    total = await rewriteAll(kind, resourceVersion, context, (remaining, all) =>
      report('Running', `${remaining} of ${all} objects are yet to be rewritten`),
    );
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return end('Failed', `An object cannot be rewritten: ${messageOf(error)}`);
  }
  return end('Succeeded', `All ${total} objects are migrated`);
}

/** Writes the status of the resource's definition, and resolves to whether it has one. */
async function mark(
  name: string,
  statusFor: (definition: CustomResourceDefinition) => DefinitionStatus | undefined,
  { client }: Context,
): Promise<boolean> {
  const definition = await client.get(CustomResourceDefinition, { name });
  const status = definition && statusFor(definition);
  if (!status) return false;
  const options = { subresource: 'status', ifUnchanged: true };
  await client.patch(CustomResourceDefinition, definition, { status }, options);
  return true;
}
