import { TranslationError } from './errors.js';
import { CSI_DRIVER } from './names.js';
import type { CsiSource, EbsSource } from './objects.js';
import { count, flag, identifier, isAbsent, objectOf, optional, stringMap, text } from './shape.js';
import { parseVolumeId } from './volume-id.js';

const mountShapes = { fsType: optional(text), readOnly: optional(flag) };
const ebsShape = objectOf({ volumeID: identifier, partition: optional(count), ...mountShapes });
const csiShape = objectOf({
  volumeHandle: identifier,
  volumeAttributes: optional(stringMap),
  ...mountShapes,
});

export function sourceToCsi(source: EbsSource | undefined, field: string): CsiSource {
  if (isAbsent(source)) {
    throw new TranslationError('NotMigratable', field, 'is not set: not an in-tree EBS volume');
  }
  ebsShape(source, field);
  return {
    driver: CSI_DRIVER,
    volumeHandle: parseVolumeId(source.volumeID, `${field}.volumeID`).handle,
    ...mountFields(source),
    volumeAttributes: { partition: String(source.partition ?? 0) },
  };
}

export function sourceToInTree(source: CsiSource | undefined, field: string): EbsSource {
  if (source?.driver !== CSI_DRIVER) {
    throw new TranslationError('NotMigratable', `${field}.driver`, `is not ${CSI_DRIVER}`);
  }
  csiShape(source, field);
  const written = source.volumeAttributes?.partition ?? '0';
  const partition = /^\+?\d+$/.test(written) ? Number(written) : NaN;
  count(partition, `${field}.volumeAttributes[partition]`);
  return { volumeID: source.volumeHandle, ...mountFields(source), ...(partition && { partition }) };
}

/** Without empty values, as the API server would store them. */
function mountFields({ fsType, readOnly }: EbsSource | CsiSource): {
  fsType?: string;
  readOnly?: boolean;
} {
  return { ...(fsType && { fsType }), ...(readOnly && { readOnly }) };
}
