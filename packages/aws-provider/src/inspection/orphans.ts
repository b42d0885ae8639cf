import type { Call, ListServices, Orphan, Orphans } from '@outtree/cloud-provider-api';
import { applyRules } from '../load-balancers/groups/apply-rules.js';
import { type Resources, Sync } from '../load-balancers/sync.js';
import { findOrphans, type Found } from './find-orphans.js';
import { isOtherCluster } from './membership.js';
import { keyOf, removals } from './orphan-choice.js';

const IN_USE: Readonly<Record<string, string>> = {
  'security group': 'DependencyViolation',
  'target group': 'ResourceInUse',
};

export function createOrphans(resources: Resources): Orphans {
  async function find(listServices: ListServices, call: Call): Promise<Found[]> {
    const sync = new Sync(resources, call);
    const found = await findOrphans(sync, listServices);
    if (sync.unapplied[0]) call.warn(sync.unapplied[0]);
    return found;
  }

  return {
    isOtherCluster: (nodes, call) => isOtherCluster(resources.cloud, nodes, call.signal),

    list: async (listServices, call) => (await find(listServices, call)).map(toOrphan),

    async delete(orphans, listServices, call) {
      const found = await find(listServices, call);
      const sync = new Sync(resources, call);
      const deleted: Orphan[] = [];
      for (const { orphan, neededBy } of removals(found, orphans)) {
        if (neededBy.length > 0) {
          const message = `${keyOf(orphan)} is kept while ${neededBy.join(', ')} may need it`;
          call.warn({ reason: 'OrphanKept', message });
        } else if (await remove(sync, orphan)) {
          deleted.push(toOrphan(orphan));
        } else {
          const message = `${keyOf(orphan)} is still in use in AWS; try again in a minute`;
          call.warn({ reason: 'OrphanKept', message });
        }
      }
      return deleted;
    },
  };
}

async function remove(sync: Sync, orphan: Found): Promise<boolean> {
  if ('step' in orphan) return sync.deleteOnceFree(orphan.step, IN_USE[orphan.resource] ?? '');
  await applyRules(sync, { group: orphan.group, add: [], revoke: [orphan.rule] });
  return true;
}

function toOrphan({ resource, id, service }: Found): Orphan {
  return { resource, id, service };
}
