import type { Volume } from '@outtree/cloud-provider-api';
import {
  type Command,
  defineCommand,
  flag,
  type Invocation,
  isConflict,
  isDeleting,
  keyOf,
  UsageError,
} from '@outtree/controller-framework';
import { PersistentVolume } from '@outtree/controller-framework/kinds';
import { affinityZones, isMigratableVolume } from '@outtree/csi-migration';
import { type Cloud, readOnlyCall } from '../../cloud.js';
import { volumesOf } from '../../controllers/volumes/ebs.js';
import { ConversionRecord } from './conversion-record.js';
import { handleOf, restored, startingPoint } from './conversion-target.js';
import { instanceOf } from './findings.js';
import { nativeVolume, type VolumeManifest } from './native.js';
import { claimNameOf, replaceVolume, type Tools, userOf } from './replace-volume.js';

/** Controllers write to the volume too, and each attempt goes on from where the last stopped. */
const ATTEMPTS = 5;

const flags = {
  yes: flag.boolean(false, 'Carry the plan out. Without this it is only shown.'),
  rollback: flag.boolean(false, 'Put the in-tree PersistentVolume back.'),
  timeout: flag.duration('2m0s', 'How long to wait for the claim to be Bound again.'),
};

export const convert: Command<Cloud> = defineCommand<typeof flags, Cloud>({
  name: 'migrate convert',
  summary:
    'Replace a bound in-tree PersistentVolume with a native CSI one on the same EBS volume. Exits 0 when done, and 2 after only showing the plan.',
  operands: 'PERSISTENTVOLUME',
  flags,
  makesChanges: true,
  async run(invocation) {
    const { operands, connect, prepare, print, clock, signal, log } = invocation;
    const [name, another] = operands.map((text) => text.replace(/^(pv|persistentvolumes?)\//, ''));
    if (!name || another) throw new UsageError('name exactly one PersistentVolume');
    const tools = {
      client: (await connect()).because(
        invocation.flags.rollback ? 'ConversionRolledBack' : 'VolumeConverted',
      ),
      clock,
      signal,
      timeoutMs: invocation.flags.timeout,
      report: (step: string): void => print(`${step}.\n`),
    };
    const volumes = volumesOf(await prepare());
    const describe = (id: string): Promise<Volume> =>
      volumes.describe(id, readOnlyCall(signal, log));
    for (let attempt = 1; ; attempt++) {
      try {
        return await convertOnce(name, invocation, tools, describe, attempt === 1);
      } catch (error) {
        if (!isConflict(error) || attempt === ATTEMPTS) throw error;
      }
    }
  },
});

async function convertOnce(
  name: string,
  { flags: { yes, rollback }, print }: Invocation<typeof flags, Cloud>,
  tools: Tools,
  describe: (id: string) => Promise<Volume>,
  showsPlan: boolean,
): Promise<number> {
  const { client, report } = tools;
  const form = rollback ? 'in-tree' : 'native CSI';
  const record = await ConversionRecord.open(client, name);
  const earlier = record.read();
  const live = await client.get(PersistentVolume, { name });
  const current = startingPoint(name, live, earlier, rollback);
  if (!current) {
    report(`PersistentVolume ${name} is already ${form}`);
    return 0;
  }

  let zone: string | undefined;
  // Once the old volume is on its way out, finishing is best also for a pod that has turned up.
  if (live && !isDeleting(live) && isMigratableVolume(live) !== rollback) {
    const disk = await describe(handleOf(current) ?? '');
    const user = (await userOf(client, current)) ?? instanceOf(disk.attachments[0]?.providerID);
    if (user)
      throw new UsageError(`PersistentVolume ${name} is in use by ${user}; stop its pods first`);
    zone = disk.zone;
  }
  const isInTree = isMigratableVolume(current);
  const original = !earlier || (isInTree && !earlier.pending) ? current : earlier.original;
  let target = current;
  if (isInTree !== rollback)
    target = rollback ? restored(current, original) : nativeVolume(current, zone);

  if (showsPlan) print(planOf(target, form, record.place, earlier?.pending !== undefined));
  if (!yes) {
    report('Nothing was changed. Run again with --yes to carry this out');
    return 2;
  }
  await record.write({ original, pending: target });
  report(`The original is saved in ${record.place}`);
  await replaceVolume(live, target, tools);
  await (rollback ? record.remove() : record.write({ original }));
  report(`PersistentVolume ${name} is now ${form}`);
  return 0;
}

function planOf(target: VolumeManifest, form: string, place: string, resumes: boolean): string {
  const zones = affinityZones(target).join(', ') || 'any zone';
  const lines = [
    `${resumes ? 'Resuming' : 'Plan'}: make PersistentVolume ${target.metadata.name ?? ''} ${form}. EBS volume ${handleOf(target) ?? ''} is not changed.`,
    `  1. Save the original in ${place}.`,
    '  2. Set the reclaim policy to Retain, and remove the PersistentVolume.',
    `  3. Create it again as ${form}, for ${zones}.`,
    `  4. Wait until claim ${keyOf(claimNameOf(target))}, which is Lost for a moment, is Bound.`,
    `  5. Set the reclaim policy to ${target.spec.persistentVolumeReclaimPolicy ?? 'Retain'}.`,
  ];
  return `${lines.join('\n')}\n`;
}
