import { createHash } from 'node:crypto';
import {
  type Client,
  isEquivalent,
  isRecord,
  parseJson,
  stringifyJson,
  UsageError,
  type Whole,
} from '@outtree/controller-framework';
import { ConfigMap } from '@outtree/controller-framework/kinds';
import type { VolumeManifest } from './native.js';

const VERSION = 1;
const NAMESPACE = 'kube-system';
const KEY = 'conversion.json';

export interface Conversion {
  /** The in-tree PersistentVolume as it was. */
  readonly original: VolumeManifest;
  /** What must exist in the end. It is there only while a conversion or rollback is unfinished. */
  readonly pending?: VolumeManifest;
}

/** What outlives a crash, kept in a ConfigMap. Its version guards against two runs at once. */
export class ConversionRecord {
  private constructor(
    private readonly client: Client,
    private readonly name: string,
    private stored: Whole<ConfigMap> | undefined,
  ) {}

  static async open(client: Client, volumeName: string): Promise<ConversionRecord> {
    // A volume's name may already be as long as a name can be.
    const digest = createHash('sha256').update(volumeName).digest('hex').slice(0, 10);
    const name = `ebs-conversion-${volumeName.slice(0, 200)}${volumeName.length > 200 ? digest : ''}`;
    return new ConversionRecord(
      client,
      name,
      await client.get(ConfigMap, { namespace: NAMESPACE, name }),
    );
  }

  get place(): string {
    return `ConfigMap ${NAMESPACE}/${this.name}`;
  }

  read(): Conversion | undefined {
    return this.stored && parseConversion(this.stored.data?.[KEY] ?? '', this.place);
  }

  async write(conversion: Conversion): Promise<void> {
    if (isEquivalent(this.read(), conversion)) return;
    const data = { [KEY]: stringifyJson({ version: VERSION, ...conversion }, 2) };
    const labels = { 'outtree.io/record': 'ebs-conversion' };
    this.stored = await (this.stored
      ? this.client.update(ConfigMap, { ...this.stored, data })
      : this.client.create(ConfigMap, {
          metadata: { namespace: NAMESPACE, name: this.name, labels },
          data,
        }));
  }

  async remove(): Promise<void> {
    if (this.stored)
      await this.client
        .because('RecordUnneeded')
        .delete(ConfigMap, this.stored, { ifUnchanged: true });
  }
}

export function parseConversion(text: string, place: string): Conversion {
  const damaged = new UsageError(`${place} is damaged; restore its ${KEY}, or delete it`);
  let record: unknown;
  try {
    record = parseJson(text);
  } catch {
    throw damaged;
  }
  if (!isRecord(record) || typeof record.version !== 'number') throw damaged;
  if (record.version !== VERSION)
    throw new UsageError(`${place} has version ${record.version}; use the ccm that wrote it`);
  const { original, pending } = record;
  if (!isManifest(original) || (pending !== undefined && !isManifest(pending))) throw damaged;
  return { original, pending };
}

function isManifest(value: unknown): value is VolumeManifest {
  return isRecord(value) && isRecord(value.metadata) && isRecord(value.spec);
}
