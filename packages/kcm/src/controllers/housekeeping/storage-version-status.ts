import { findCondition, withCondition, withoutCondition } from '@outtree/controller-framework';
import type { StorageVersion } from '@outtree/controller-framework/kinds';

const AGREED = 'AllEncodingVersionsEqual';

type Status = StorageVersion['status'];

export function serversOf({ status }: StorageVersion): string[] {
  return status.storageVersions?.map(({ apiServerID = '' }) => apiServerID) ?? [];
}

/** The status without these servers' entries, and with what the remaining ones agree on. */
export function withoutServers(status: Status, gone: readonly string[], now: number): Status {
  const leaving = new Set(gone);
  const storageVersions = status.storageVersions?.filter(
    ({ apiServerID = '' }) => !leaving.has(apiServerID),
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
