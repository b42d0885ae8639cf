import {
  type Discovery,
  isConditionTrue,
  type ServedKind,
  timestamp,
  withCondition,
} from '@outtree/controller-framework';
import type { Condition, StorageVersionMigration } from '../../../kinds.js';
import { olderFirst } from '../../workloads/family.js';

export type Phase = 'Running' | 'Succeeded' | 'Failed';

const REASONS = {
  Running: 'StorageVersionMigrationInProgress',
  Succeeded: 'StorageVersionMigrationSucceeded',
  Failed: 'StorageVersionMigrationFailed',
};

export function isIn({ status }: StorageVersionMigration, phase: Phase): boolean {
  return isConditionTrue(status?.conditions, phase);
}

export function hasEnded(migration: StorageVersionMigration): boolean {
  return isIn(migration, 'Succeeded') || isIn(migration, 'Failed');
}

/** Upstream ends a migration in two writes, and may have stopped between them. */
export function needsWork(migration: StorageVersionMigration): boolean {
  return isIn(migration, 'Running') || !hasEnded(migration);
}

/** It is also the name of a custom resource's definition. */
export function resourceOf({ spec }: StorageVersionMigration): string {
  const { resource = '', group } = spec.resource;
  return group ? `${resource}.${group}` : resource;
}

/** One resource's migrations run one at a time: that which has begun, and then the oldest. */
export function nextAmong<M extends StorageVersionMigration>(all: readonly M[]): M | undefined {
  return all
    .filter(needsWork)
    .sort((a, b) => Number(isIn(b, 'Running')) - Number(isIn(a, 'Running')) || olderFirst(a, b))[0];
}

/** The kind to rewrite. It is `unknown` while an API that may have it does not answer. */
export function targetOf(
  { spec }: StorageVersionMigration,
  { kinds, unavailable }: Discovery,
): ServedKind | 'unknown' | undefined {
  const { group = '', version, resource } = spec.resource;
  const prefix = group && `${group}/`;
  const fits = (apiVersion: string): boolean =>
    apiVersion === prefix + (version ?? apiVersion.split('/').at(-1) ?? '');
  const kind = kinds.find(({ apiVersion, plural }) => plural === resource && fits(apiVersion));
  return kind ?? (unavailable.some(fits) ? 'unknown' : undefined);
}

/** The conditions with this one true, and no other. */
export function conditionsIn(
  migration: StorageVersionMigration,
  type: Phase,
  message: string,
  now: number,
): NonNullable<StorageVersionMigration['status']>['conditions'] {
  const { conditions = [] } = migration.status ?? {};
  const wanted = { type, status: 'True', reason: REASONS[type], message };
  if (migration.apiVersion.endsWith('/v1alpha1')) {
    if (isIn(migration, type)) return conditions;
    const earlier = conditions
      .filter((condition) => condition.type !== type)
      .map((condition) => ({ ...condition, status: 'False' }));
    return [...earlier, { ...wanted, lastUpdateTime: timestamp(now) }];
  }
  if (type === 'Running')
    return withCondition<Condition>(conditions, { ...wanted, reason: 'MigrationRunning' }, now);
  const stopped = { type: 'Running', status: 'False', reason: 'MigrationCompleted', message };
  const earlier = isIn(migration, 'Running')
    ? withCondition<Condition>(conditions, stopped, now)
    : conditions;
  return isIn(migration, type) ? earlier : withCondition<Condition>(earlier, wanted, now);
}
