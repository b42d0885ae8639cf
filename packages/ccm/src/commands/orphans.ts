import {
  type Command,
  defineCommand,
  flag,
  outputFlags,
  UsageError,
} from '@outtree/controller-framework';
import { formatReport } from '@outtree/controller-framework/component';
import { Node, Service } from '@outtree/controller-framework/kinds';
import { type Cloud, commandCall, readOnlyCall } from '../cloud.js';
import { mayOwnLoadBalancer } from '../controllers/services/standing.js';

const flags = {
  ...outputFlags,
  delete: flag.boolean(false, 'Delete those that a fresh read still finds orphaned.'),
};

export const orphans: Command<Cloud> = defineCommand<typeof flags, Cloud>({
  name: 'orphans',
  summary:
    "List this cluster's cloud resources whose Service is gone. Exits 0 if there are none or all were deleted, and 2 if some remain.",
  flags,
  makesChanges: true,
  async run({ flags: { output, delete: deleting }, connect, prepare, print, signal, log }) {
    const client = await connect();
    const { name, provider } = await prepare();
    if (!provider.orphans) throw new UsageError(`the provider ${name} cannot list orphans`);
    const listServices = async (): Promise<Service[]> =>
      (await client.list(Service)).filter(mayOwnLoadBalancer);
    const readOnly = readOnlyCall(signal, log);

    const found = await provider.orphans.list(listServices, readOnly);
    if (
      found.length > 0 &&
      (await provider.orphans.isOtherCluster?.(await client.list(Node), readOnly))
    ) {
      throw new UsageError(
        "none of the kubeconfig's Nodes is a machine of the cluster that the cloud config names; give both for one cluster",
      );
    }
    const call = commandCall(client.because('Orphaned'), signal, log);
    const deleted =
      deleting && found.length > 0 ? await provider.orphans.delete(found, listServices, call) : [];
    const rows = found.map((orphan) => ({
      ...orphan,
      deleted: deleted.some(({ resource, id }) => resource === orphan.resource && id === orphan.id),
    }));
    const remaining = rows.filter((row) => !row.deleted).length;
    const summary = deleting
      ? `Deleted ${rows.length - remaining} of ${rows.length}.`
      : `${rows.length} orphaned. Run again with --delete to delete them.`;
    const lines = rows.map(
      (row) =>
        `${row.deleted ? 'deleted ' : 'orphaned'} ${row.resource} ${row.id}${row.service ? ` (Service ${row.service})` : ''}`,
    );
    print(
      formatReport(output, { orphans: rows }, [
        ...lines,
        rows.length > 0 ? summary : 'No orphans.',
      ]),
    );
    return remaining > 0 ? 2 : 0;
  },
});
