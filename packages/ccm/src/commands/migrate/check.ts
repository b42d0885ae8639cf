import {
  type Call,
  type CloudNode,
  type Instances,
  InvalidRequestError,
  type Volume,
  VolumeNotFoundError,
  type Volumes,
} from '@outtree/cloud-provider-api';
import {
  type Client,
  type Command,
  defineCommand,
  flag,
  mapConcurrently,
  messageOf,
  outputFlags,
  UsageError,
} from '@outtree/controller-framework';
import { formatReport } from '@outtree/controller-framework/component';
import * as kinds from '@outtree/controller-framework/kinds';
import { type Cloud, commandCall, readOnlyCall } from '../../cloud.js';
import { ebsIdOf, volumesOf } from '../../controllers/volumes/ebs.js';
import {
  type Facts,
  type Finding,
  findingsIn,
  instanceOf,
  inTreeEntriesOf,
  isOff,
  type Repair,
  strayAttachments,
} from './findings.js';

const CLOUD_READS_AT_ONCE = 8;

interface Access {
  readonly client: Client;
  readonly volumes: Volumes;
  readonly instances: Instances;
  readonly call: Call;
}

type Row = Omit<Finding, 'repair'> & { readonly fixed: boolean };

const flags = {
  ...outputFlags,
  fix: flag.boolean(false, 'Detach stuck volumes from instances that are stopped or terminated.'),
};

export const check: Command<Cloud> = defineCommand<typeof flags, Cloud>({
  name: 'migrate check',
  summary:
    'Report what would break the move from in-tree EBS volumes to CSI. Exits 0 for nothing, and 2 for findings.',
  flags,
  async run({ flags: { output, fix }, connect, prepare, print, signal, log }) {
    const client = (await connect()).because('VolumeStuck');
    const cloud = await prepare();
    const { instances } = cloud.provider;
    if (!instances) throw new UsageError(`the provider ${cloud.name} has no instances`);
    const call = fix ? commandCall(client, signal, log) : readOnlyCall(signal, log);
    const access = { client, volumes: volumesOf(cloud), instances, call };

    const rows: Row[] = [];
    for (const { repair, ...finding } of findingsIn(await gather(access))) {
      try {
        if (fix && repair) await carryOut(repair, access);
        rows.push({ ...finding, fixed: fix && repair !== undefined });
      } catch (error) {
        signal.throwIfAborted();
        rows.push({ ...finding, remedy: `The fix failed: ${messageOf(error)}`, fixed: false });
      }
    }
    print(formatReport(output, { findings: rows }, tableOf(rows)));
    return rows.every(({ fixed }) => fixed) ? 0 : 2;
  },
});

function machine(providerID: string): CloudNode {
  return { metadata: { name: instanceOf(providerID) }, spec: { providerID } };
}

async function gather({ client, volumes, instances, call }: Access): Promise<Facts> {
  const cluster = {
    nodes: await client.list(kinds.Node),
    csiNodes: await client.list(kinds.CSINode),
    classes: await client.list(kinds.StorageClass),
    volumes: await client.list(kinds.PersistentVolume),
    claims: await client.list(kinds.PersistentVolumeClaim),
    deployments: await client.list(kinds.Deployment),
    budgets: await client.list(kinds.PodDisruptionBudget),
  };
  const attachments = await client.list(kinds.VolumeAttachment);
  const ids = new Set([
    ...cluster.volumes.flatMap(({ spec }) => ebsIdOf(spec) ?? []),
    ...attachments.flatMap(({ spec }) => ebsIdOf(spec.source.inlineVolumeSpec ?? {}) ?? []),
    ...cluster.nodes.flatMap(inTreeEntriesOf).map(({ volumeId }) => volumeId),
  ]);
  const describe = (id: string): Promise<Volume | string> =>
    volumes.describe(id, call).catch((error: unknown) => {
      if (error instanceof VolumeNotFoundError || error instanceof InvalidRequestError)
        return error.message;
      throw error;
    });
  const disks = await tabulate(ids, describe);

  const suspects = new Set([
    ...strayAttachments({ ...cluster, disks }).map(({ providerID }) => providerID),
    ...cluster.nodes
      .filter((node) => inTreeEntriesOf(node).length > 0)
      .flatMap(({ spec }) => spec.providerID ?? []),
  ]);
  const states = await tabulate(suspects, (id) => instances.state(machine(id), call));
  return { ...cluster, disks, instances: states };
}

async function tabulate<T>(
  keys: ReadonlySet<string>,
  read: (key: string) => Promise<T>,
): Promise<Map<string, T>> {
  return new Map(
    await mapConcurrently(
      [...keys],
      CLOUD_READS_AT_ONCE,
      async (key) => [key, await read(key)] as const,
    ),
  );
}

async function carryOut(
  { volumeId, detachFrom, entry }: Repair,
  { client, volumes, instances, call }: Access,
): Promise<void> {
  if (detachFrom) {
    if (!isOff(await instances.state(machine(detachFrom), call)))
      throw new Error(`${instanceOf(detachFrom)} has started again`);
    await volumes.detach(volumeId, machine(detachFrom), call);
  }
  const node = entry && (await client.get(kinds.Node, { name: entry.node }));
  if (!node) return;
  const volumesAttached = node.status.volumesAttached?.filter(({ name }) => name !== entry.name);
  const options = { subresource: 'status', ifUnchanged: true };
  await client.patch(kinds.Node, node, { status: { volumesAttached } }, options);
}

function tableOf(rows: readonly Row[]): string[] {
  if (rows.length === 0) return ['No findings.'];
  const widthOf = (column: 'check' | 'subject'): number =>
    rows.reduce((width, row) => Math.max(width, row[column].length), column.length) + 2;
  const [checks, subjects] = [widthOf('check'), widthOf('subject')];
  const line = (check: string, subject: string, text: string): string =>
    check.padEnd(checks) + subject.padEnd(subjects) + text;
  return [
    line('CHECK', 'SUBJECT', 'PROBLEM AND REMEDY'),
    ...rows.flatMap(({ check, subject, problem, remedy, fixed }) => [
      line(check, subject, `${problem}.`),
      line('', '', `${fixed ? 'Fixed' : remedy}.`),
    ]),
  ];
}
