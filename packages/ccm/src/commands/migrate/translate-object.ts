import { type Draft, isRecord } from '@outtree/controller-framework';
import type { StorageClass } from '@outtree/controller-framework/kinds';
import {
  affinityZones,
  IN_TREE_PLUGIN,
  inlineVolumeToCsi,
  parseVolumeId,
  TranslationError,
} from '@outtree/csi-migration';
import { isKindName, misspelling } from '../spelling.js';
import { nativeClass, nativeVolume, type VolumeManifest, without } from './native.js';

type Fields = Readonly<Record<string, unknown>>;
type Advise = (advice: string) => void;

const SOURCE = 'awsElasticBlockStore';
const KINDS = ['PersistentVolume', 'StorageClass', 'List'];

/** The native form of an object or a list of them. What needs no change is returned as it is. */
export function translateObject(object: unknown, advise: Advise, impliedKind?: string): unknown {
  if (!isRecord(object)) throw invalid('kind', 'expected a Kubernetes object');
  requireSpelling(object, ['kind', 'items', 'metadata', 'spec', 'provisioner']);
  const kind = object.kind ?? impliedKind;
  if (typeof kind !== 'string' || !kind) throw invalid('kind', 'is missing');
  if (!isKindName(kind)) throw invalid('kind', 'may hold only ASCII letters, digits and -');
  const misspelt = misspelling([kind], KINDS);
  if (misspelt) throw invalid('kind', `must be written ${misspelt.meant}`);

  if (kind.endsWith('List') && Array.isArray(object.items)) {
    const items = object.items.map((item: unknown, index) =>
      within(`items[${index}]`, () => translateObject(item, advise, kind.slice(0, -'List'.length))),
    );
    return { ...object, items };
  }
  if (kind === 'PersistentVolume') return translateVolume(object, advise);
  if (kind === 'StorageClass') return translateClass(object);
  const name = isRecord(object.metadata) ? String(object.metadata.name) : '';
  for (const [path, volume] of inlineVolumes(object.spec, 'spec')) {
    const { volumeHandle } = within(path, () => inlineVolumeToCsi(volume)).spec.csi;
    advise(
      `${kind} ${name} has ${volumeHandle} inline, which has no CSI form: create a PersistentVolume with that csi.volumeHandle and a claim for it, and name the claim at ${path}`,
    );
  }
  return object;
}

function translateVolume(object: Fields, advise: Advise): unknown {
  if (!isRecord(object.spec)) throw invalid('spec', 'is missing');
  requireSpelling(object.spec, [SOURCE], 'spec.');
  if (!Object.hasOwn(object.spec, SOURCE)) return object;
  const name = requireName(object);
  const volume = object as unknown as VolumeManifest;
  let native = nativeVolume(volume);
  if (affinityZones(native).length === 0) {
    const { zone } = parseVolumeId(volume.spec.awsElasticBlockStore?.volumeID ?? '');
    if (zone) native = nativeVolume(volume, zone);
    else advise(`PersistentVolume ${name} names no zone: add a node affinity before you apply it`);
  }
  const { claimRef } = native.spec;
  if (!isRecord(claimRef) || !claimRef.uid) return native;
  advise(`PersistentVolume ${name} is bound: in its own cluster, use "ccm migrate convert"`);
  // In another cluster that UID would match no claim, and the disk would be reclaimed.
  const reservation = without(claimRef, ['uid', 'resourceVersion']);
  return { ...native, spec: { ...native.spec, claimRef: reservation } };
}

function translateClass(object: Fields): unknown {
  const { provisioner } = object;
  if (typeof provisioner !== 'string') throw invalid('provisioner', 'is missing');
  if (provisioner.trim().toLowerCase() !== IN_TREE_PLUGIN) return object;
  requireName(object);
  return nativeClass({ ...object, provisioner: IN_TREE_PLUGIN } as Draft<StorageClass>);
}

/** Wherever a pod template is, also in a custom resource. */
function inlineVolumes(
  value: unknown,
  path: string,
  key = '',
  isVolume = false,
): [string, Fields][] {
  if (Array.isArray(value))
    return value.flatMap((item: unknown, index) =>
      inlineVolumes(item, `${path}[${index}]`, '', key === 'volumes'),
    );
  if (!isRecord(value)) return [];
  if (isVolume && value[SOURCE]) return [[path, value]];
  return Object.entries(value).flatMap(([name, member]) =>
    inlineVolumes(member, `${path}.${name}`, name),
  );
}

function requireName({ metadata }: Fields): string {
  if (!isRecord(metadata) || typeof metadata.name !== 'string')
    throw invalid('metadata.name', 'is missing');
  if (!isRecord(metadata.annotations ?? {})) throw invalid('metadata.annotations', 'is not a map');
  if (!Array.isArray(metadata.finalizers ?? []))
    throw invalid('metadata.finalizers', 'is not a list');
  return metadata.name;
}

function requireSpelling(object: Fields, keys: readonly string[], prefix = ''): void {
  const found = misspelling(Object.keys(object), keys);
  if (found) throw invalid(prefix + found.written, `must be written ${found.meant}`);
}

function within<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof TranslationError)) throw error;
    throw invalid(`${path}.${error.field}`, error.message.slice(`${error.field}: `.length));
  }
}

function invalid(field: string, problem: string): TranslationError {
  return new TranslationError('InvalidField', field, problem);
}
