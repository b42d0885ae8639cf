import { CreateTagsCommand, DeleteTagsCommand } from '@aws-sdk/client-ec2';
import type { InstanceTags, StringMap } from '@outtree/cloud-provider-api';
import { hasCode } from '../clients/errors.js';
import type { Cloud } from '../cloud.js';
import { type Tags, toAwsTags } from '../tags.js';
import { type Locator, notFound } from './locate.js';
import { referenceOf } from './node-reference.js';

const NOT_FOUND = 'InvalidInstanceID.NotFound';

/** Reads come in batches, and spare the write for an instance that is tagged already. */
export function createInstanceTags({ clients, optional }: Cloud, locator: Locator): InstanceTags {
  return {
    async add(node, tags, call) {
      if (!['id', 'name'].includes(referenceOf(node).kind)) return false;
      const instance = await locator.require(node, call, 0);
      const missing = select(tags, (key, value) => instance.tags.get(key) !== value);
      if (missing.size === 0) return true;
      const input = { Resources: [instance.id], Tags: toAwsTags(missing) };
      const after = Object.fromEntries(missing);
      const change = {
        action: 'update',
        resource: 'instance tags',
        name: instance.id,
        after,
      } as const;
      await clients.ec2
        .change(call, change, new CreateTagsCommand(input))
        .catch((error: unknown) => {
          throw hasCode(error, NOT_FOUND) ? notFound(node) : error;
        });
      return true;
    },

    async remove(node, tags, call) {
      if (referenceOf(node).kind === 'malformed') return;
      const instance = await locator.find(node, 0, call);
      const present = select(tags, (key, value) => instance?.tags.get(key) === value);
      if (!instance || present.size === 0) return;
      const input = { Resources: [instance.id], Tags: toAwsTags(present) };
      const before = Object.fromEntries(present);
      const change = {
        action: 'delete',
        resource: 'instance tags',
        name: instance.id,
        before,
      } as const;
      await optional.attemptOne('ec2:DeleteTags', "the removal of a deleted Node's tags", () =>
        clients.ec2.change(call, change, new DeleteTagsCommand(input), [NOT_FOUND]),
      );
    },
  };
}

function select(tags: StringMap, keep: (key: string, value: string) => boolean): Tags {
  return new Map(Object.entries(tags).filter(([key, value]) => keep(key, value)));
}
