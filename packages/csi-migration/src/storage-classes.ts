import { TranslationError } from './errors.js';
import { CSI_ZONE_KEY, IN_TREE_PLUGIN } from './names.js';
import type { StorageClass, TopologyTerm } from './objects.js';
import { invalid, listOf, objectOf, optional, stringMap, text } from './shape.js';
import { IN_TREE_ZONE_KEYS } from './topology.js';

type Parameter = readonly [key: string, value: string | null];

const CSI_FS_TYPE = 'csi.storage.k8s.io/fstype';
const RAISE_IOPS = 'allowautoiopspergbincrease';

const expressionShape = objectOf({ key: text, values: listOf(text) });
const termsShape = listOf(objectOf({ matchLabelExpressions: optional(listOf(expressionShape)) }));

/**
 * A copy of an in-tree StorageClass with the parameters and topology that the CSI driver reads.
 * `provisioner` stays as it is: set it to `CSI_DRIVER` to make a native class.
 */
export function storageClassToCsi<Class extends StorageClass>(
  storageClass: Class,
): Class & Pick<StorageClass, 'parameters' | 'allowedTopologies'> {
  const { provisioner, parameters, allowedTopologies } = storageClass;
  if (provisioner !== IN_TREE_PLUGIN) {
    throw new TranslationError('NotMigratable', 'provisioner', `is not ${IN_TREE_PLUGIN}`);
  }
  optional(stringMap)(parameters, 'parameters');
  optional(termsShape)(allowedTopologies, 'allowedTopologies');

  const given = Object.entries(parameters ?? {});
  const terms = csiTerms(given, allowedTopologies ?? []);
  return structuredClone({
    ...storageClass,
    ...(parameters && { parameters: Object.fromEntries(csiParameters(given)) }),
    ...(terms.length > 0 && { allowedTopologies: terms }),
  });
}

function named(...names: string[]): (parameter: Parameter) => boolean {
  return ([key]) => names.includes(key.toLowerCase());
}

const isZone = named('zone', 'zones');

function csiParameters(given: readonly Parameter[]): Parameter[] {
  const [fsType, ...otherFsTypes] = given.filter(named('fstype', CSI_FS_TYPE));
  const contrary = otherFsTypes.find(([, value]) => value !== fsType?.[1]);
  if (fsType && contrary) throw conflict(contrary, `parameters[${fsType[0]}]`);

  const parameters = given
    .filter((parameter) => !isZone(parameter))
    .map((parameter): Parameter =>
      named('fstype')(parameter) ? [CSI_FS_TYPE, parameter[1]] : parameter,
    );
  // The in-tree plugin raises too low a rate to the minimum; the driver must be told to.
  if (given.some(named('iopspergb')) && !given.some(named(RAISE_IOPS))) {
    parameters.push([RAISE_IOPS, 'true']);
  }
  return parameters;
}

function csiTerms(given: readonly Parameter[], terms: readonly TopologyTerm[]): TopologyTerm[] {
  const [zones, moreZones] = given.filter(isZone);
  if (!zones) return terms.map(withCsiZoneKey);
  if (moreZones) throw conflict(moreZones, `parameters[${zones[0]}]`);
  if (terms.length > 0) throw conflict(zones, 'allowedTopologies');

  const listed = (zones[1] ?? '').split(',').map((zone) => zone.trim());
  const values = [...new Set(listed)].filter((zone) => zone !== '');
  if (values.length === 0) throw invalid(`parameters[${zones[0]}]`, 'names no zone');
  return [{ matchLabelExpressions: [{ key: CSI_ZONE_KEY, values }] }];
}

function withCsiZoneKey(term: TopologyTerm): TopologyTerm {
  const matchLabelExpressions = term.matchLabelExpressions?.map((expression) =>
    IN_TREE_ZONE_KEYS.includes(expression.key) ? { ...expression, key: CSI_ZONE_KEY } : expression,
  );
  return matchLabelExpressions ? { ...term, matchLabelExpressions } : term;
}

function conflict([key]: Parameter, other: string): TranslationError {
  return new TranslationError('Conflict', `parameters[${key}]`, `conflicts with ${other}`);
}
