import type { CreateVolumeRequest, VolumeType } from '@aws-sdk/client-ec2';
import { InvalidRequestError, type StringMap } from '@outtree/cloud-provider-api';

type VolumeSettings = Pick<
  CreateVolumeRequest,
  'VolumeType' | 'Iops' | 'Throughput' | 'Encrypted' | 'KmsKeyId'
>;

const TYPES: readonly VolumeType[] = ['gp2', 'gp3', 'io1', 'io2', 'sc1', 'st1', 'standard'];

const IOPS_RANGES: Partial<Record<VolumeType, { min: number; max: number }>> = {
  gp3: { min: 3000, max: 80_000 },
  io1: { min: 100, max: 64_000 },
  io2: { min: 100, max: 256_000 },
};

const NAMES = [
  'type',
  'iops',
  'iopsPerGB',
  'allowAutoIOPSPerGBIncrease',
  'throughput',
  'encrypted',
  'kmsKeyId',
] as const;
type Name = (typeof NAMES)[number];
type Parameters = ReadonlyMap<Name, string>;

/** These are for whoever picks the zone and mounts the volume. */
const NOT_FOR_EC2 = /^(fstype|zones?|csi\.storage\.k8s\.io\/.*)$/i;

/** Reads the parameters of a StorageClass, in-tree or translated to CSI. */
export function volumeSettings(given: StringMap, sizeGiB: number): VolumeSettings {
  const parameters = byName(given);
  const type = parameters.get('type') ?? 'gp2';
  const VolumeType = TYPES.find((known) => known === type.toLowerCase());
  if (!VolumeType) throw invalid('type', type, `one of ${TYPES.join(', ')}`);
  const KmsKeyId = parameters.get('kmsKeyId');
  const encrypted = flag(parameters, 'encrypted');
  return {
    VolumeType,
    Iops: iops(parameters, VolumeType, sizeGiB),
    Throughput: count(parameters, 'throughput'),
    Encrypted: KmsKeyId ? true : encrypted,
    KmsKeyId,
  };
}

export function checkSize(sizeGiB: number): void {
  if (Number.isSafeInteger(sizeGiB) && sizeGiB > 0) return;
  throw new InvalidRequestError(`a volume cannot have ${sizeGiB} GiB; give a whole number from 1`);
}

function byName(given: StringMap): Parameters {
  const parameters = new Map<Name, string>();
  for (const [key, value] of Object.entries(given)) {
    if (NOT_FOR_EC2.test(key)) continue;
    const name = NAMES.find((known) => known.toLowerCase() === key.toLowerCase());
    if (!name) {
      const known = NAMES.join(', ');
      throw new InvalidRequestError(`unknown parameter ${JSON.stringify(key)}; known: ${known}`);
    }
    if (parameters.has(name)) throw new InvalidRequestError(`parameter ${name} is given twice`);
    if (value.trim() !== '') parameters.set(name, value.trim());
  }
  return parameters;
}

function iops(parameters: Parameters, type: VolumeType, sizeGiB: number): number | undefined {
  const [total, perGiB] = [count(parameters, 'iops'), count(parameters, 'iopsPerGB')];
  if (total && perGiB) throw new InvalidRequestError('give either iops or iopsPerGB, not both');
  const mayRaise = flag(parameters, 'allowAutoIOPSPerGBIncrease') ?? true;
  const range = IOPS_RANGES[type];
  // Many old classes set a rate for a type that has none, which the in-tree plugin let pass.
  if (!perGiB || !range) return total;
  return Math.min(range.max, Math.max(mayRaise ? range.min : 0, perGiB * sizeGiB));
}

function count(parameters: Parameters, name: Name): number | undefined {
  const value = parameters.get(name);
  if (value === undefined) return undefined;
  if (/^[1-9]\d{0,8}$/.test(value)) return Number(value);
  throw invalid(name, value, 'a whole number from 1');
}

function flag(parameters: Parameters, name: Name): boolean | undefined {
  const value = parameters.get(name);
  if (value === undefined) return undefined;
  if (/^(true|t|1|false|f|0)$/i.test(value)) return /^[t1]/i.test(value);
  throw invalid(name, value, 'true or false');
}

function invalid(name: Name, value: string, expected: string): InvalidRequestError {
  return new InvalidRequestError(`parameter ${name} is ${JSON.stringify(value)}; give ${expected}`);
}
