import { CloudControllers } from '@outtree/cloud-provider-api';
import {
  type FlagSet,
  type StringMap,
  UsageError,
  type ValuesOf,
} from '@outtree/controller-framework';
import { migrationFlags } from '@outtree/controller-framework/component';
import { classFlags, leaseNameOf } from './controllers/services/class.js';

/** A manager for one class keeps out of the way of the manager that has the Nodes and routes. */
export function classDefaults(flagsOf: <F extends FlagSet>(flags: F) => ValuesOf<F>): StringMap {
  const className = flagsOf(classFlags)['load-balancer-class'];
  if (!className) return {};
  if (flagsOf(migrationFlags)['enable-leader-migration'])
    throw new UsageError(
      "--enable-leader-migration cannot be used with --load-balancer-class, because it would compete for the other manager's Lease",
    );
  return {
    controllers: CloudControllers.service.name,
    'leader-elect-resource-name': leaseNameOf(className),
  };
}
