import type { Call, ListServices, Orphan, Orphans } from '@outtree/cloud-provider-api';
import { applyRules } from '../load-balancers/groups/apply-rules.js';
import { type Resources, Sync } from '../load-balancers/sync.js';
import { findOrphans, type Found } from './find-orphans.js';
import { isOtherCluster } from './membership.js';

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
      const chosen = new Set(orphans.map(keyOf));
      const found = await find(listServices, call);
      const sync = new Sync(resources, call);
      const deleted: Orphan[] = [];
      // While one load balancer stays, so must the rules and groups that it depends on.
      const spared = found.filter((orphan) => isBalancer(orphan) && !chosen.has(keyOf(orphan)));
      for (const orphan of found.filter((each) => chosen.has(keyOf(each)))) {
        if (spared.length > 0 && !isBalancer(orphan)) {
          const message = `${keyOf(orphan)} is kept while ${spared.map(keyOf).join(', ')} may need it`;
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

function isBalancer({ resource }: Orphan): boolean {
  return resource.endsWith('load balancer');
}

function keyOf({ resource, id }: Orphan): string {
  return `${resource} ${id}`;
}

function toOrphan({ resource, id, service }: Found): Orphan {
  return { resource, id, service };
}
