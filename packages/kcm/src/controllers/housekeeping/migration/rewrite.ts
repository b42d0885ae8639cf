import {
  ApiError,
  type Client,
  type Context,
  ignoring,
  isConflict,
  isNamespaceGone,
  isNotFound,
  type Kind,
  mapConcurrently,
} from '@outtree/controller-framework';
import { parseInt64 } from '@outtree/controller-framework/component';

const WRITES_AT_ONCE = 8;
const BATCH = 500;

/** Trying again would give the same answer. */
export function isRefusal(error: unknown): boolean {
  return error instanceof ApiError && [400, 403, 405, 413, 422].includes(error.code);
}

export async function latestVersion(
  { group, apiVersion, plural }: Kind,
  client: Client,
): Promise<string> {
  const path = `/${group ? 'apis' : 'api'}/${apiVersion}/${plural}`;
  const page = await client.getPath(path, { query: { limit: 1 } });
  return (page as { metadata: { resourceVersion: string } }).metadata.resourceVersion;
}

/**
 * An object that was written since the migration began is done, so a second pass resumes. It
 * reports before each batch, and resolves to the number of objects.
 */
export async function rewriteAll(
  kind: Kind,
  since: string,
  { client }: Context,
  report: (remaining: number, total: number) => Promise<void>,
): Promise<number> {
  const all = await client.listMetadata(kind);
  const due = all.filter(
    ({ metadata }) => !((parseInt64(metadata.resourceVersion) ?? NaN) > (parseInt64(since) ?? NaN)),
  );
  for (let done = 0; done < due.length; done += BATCH) {
    await report(due.length - done, all.length);
    // The server stores even an empty patch, if it now encodes the object differently.
    await mapConcurrently(due.slice(done, done + BATCH), WRITES_AT_ONCE, (object) =>
      client
        .because('StorageMigration')
        .patch(kind, object, {}, { ifUnchanged: true })
        .catch(ignoring(isConflict, isNotFound, isNamespaceGone)),
    );
  }
  return all.length;
}
