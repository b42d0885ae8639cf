// Pure: the CustomResourceDefinition of a definition.

import type { CustomResourceDefinition } from '../kinds/cluster.js';
import { pluralOf } from '../kinds/kind.js';
import type { ResourceDefinition, VersionDefinition } from './definition.js';
import { columnsOf, scaleOf, selectableFieldsOf } from './field-paths.js';
import { objectSchemaOf } from './object-schema.js';
import { refuse, withoutUndefined } from './schema/node.js';

/** A CustomResourceDefinition as it is written in a file. */
export interface CrdManifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string };
  readonly spec: CustomResourceDefinition['spec'];
}

type CrdVersion = CrdManifest['spec']['versions'][number];

const LABEL = /^[a-z]([a-z\d-]{0,61}[a-z\d])?$/;
const DOMAIN = /^[a-z\d]([a-z\d-]*[a-z\d])?(\.[a-z\d]([a-z\d-]*[a-z\d])?)+$/;
const OPTIONS = 'group kind versions scope plural singular shortNames categories description';
const VERSION_OPTIONS =
  'spec status rules columns scale selectableFields storage served deprecated';
const SCALE_OPTIONS = 'specReplicasPath statusReplicasPath labelSelectorPath';

export function crdOf(definition: ResourceDefinition): CrdManifest {
  const { group, kind, scope = 'Namespaced', description } = definition;
  const spec = within(kind, () => {
    assertOptions(definition, OPTIONS);
    if (!DOMAIN.test(group))
      refuse(
        'the group',
        `${JSON.stringify(group)} is not a domain`,
        'Use one such as example.com',
      );
    if (!['Namespaced', 'Cluster'].includes(scope))
      refuse('the scope', `${JSON.stringify(scope)} is unknown`, 'It is Namespaced or Cluster');
    const storage = storageVersionOf(definition);
    const versions = Object.entries(definition.versions).map(([name, version]) =>
      within(name, () => versionOf(name, version, name === storage, description)),
    );
    return { group, names: namesOf(definition), scope, versions };
  });
  const metadata = { name: `${spec.names.plural}.${group}` };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata,
    spec,
  };
}

export function storageVersionOf({ versions }: ResourceDefinition): string {
  const names = Object.keys(versions);
  const [name, ...others] = names.filter((each) => versions[each]?.storage ?? names.length === 1);
  if (name === undefined || others.length > 0)
    refuse('exactly one version', 'must be the stored one', 'Give that one storage: true');
  return name;
}

function namesOf(definition: ResourceDefinition): CrdManifest['spec']['names'] {
  const { kind, shortNames, categories } = definition;
  if (!/^[A-Z][A-Za-z\d]{0,58}$/.test(kind))
    refuse('the kind', 'is not a name in UpperCamelCase', 'Use at most 59 letters and digits');
  const { singular = kind.toLowerCase(), plural = pluralOf(singular) } = definition;
  [singular, plural, ...(shortNames ?? []), ...(categories ?? [])].forEach(assertLabel);
  return withoutUndefined({
    kind,
    listKind: `${kind}List`,
    plural,
    singular,
    shortNames,
    categories,
  });
}

function versionOf(
  name: string,
  version: VersionDefinition,
  storage: boolean,
  description: string | undefined,
): CrdVersion {
  assertLabel(name);
  assertOptions(version, VERSION_OPTIONS);
  const { served = true, deprecated, scale } = version;
  if (typeof scale === 'object') assertOptions(scale, SCALE_OPTIONS);
  const schema = objectSchemaOf(version, description);
  return withoutUndefined({
    name,
    served,
    storage,
    deprecated: deprecated ? true : undefined,
    deprecationWarning: (typeof deprecated === 'string' && deprecated) || undefined,
    schema: { openAPIV3Schema: schema },
    subresources: withoutUndefined({ status: {}, scale: scaleOf(version, schema) }),
    additionalPrinterColumns: columnsOf(version, schema),
    selectableFields: selectableFieldsOf(version, schema),
  });
}

function assertLabel(name: string): void {
  if (!LABEL.test(name))
    refuse(
      JSON.stringify(name),
      'is not a valid name',
      'Use at most 63 lower-case letters, digits and hyphens, and begin with a letter',
    );
}

/** The compiler lets a misspelt option pass in an argument whose type it infers. */
function assertOptions(given: object, known: string): void {
  const unknown = Object.keys(given).find((key) => !known.split(' ').includes(key));
  if (unknown) refuse(unknown, 'is not an option', `Those are ${known.replaceAll(' ', ', ')}`);
}

function within<T>(subject: string, make: () => T): T {
  try {
    return make();
  } catch (error) {
    if (error instanceof Error) error.message = `${subject}: ${error.message}`;
    throw error;
  }
}
