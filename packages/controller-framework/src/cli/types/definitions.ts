// Pure: what the CRDs in a file define.

import { messageOf, UsageError } from '../../support/errors.js';
import { KUBECTL_YAML, parseYaml } from '../../support/yaml-file.js';
import { Field } from './field.js';
import { type Member, membersOf } from './type-text.js';

const API_VERSION = 'apiextensions.k8s.io/v1';
const CRD = 'CustomResourceDefinition';
const VERSION_FIELDS =
  /^(name|served|storage|deprecated|deprecationWarning|schema|subresources|additionalPrinterColumns|selectableFields)$/;

export interface ServedVersion {
  readonly name: string;
  readonly isStored: boolean;
  readonly description: string;
  /** The warning, which may be empty, of a version that is deprecated. */
  readonly deprecation?: string;
  readonly members: readonly Member[];
}

export interface Definition {
  readonly group: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
  readonly versions: readonly ServedVersion[];
}

/** Objects of other kinds are passed over, since CRDs often come in a bundle with them. */
export function definitionsIn(text: string, file: string): Definition[] {
  const { documents, problem, lineAt } = parseYaml(text, KUBECTL_YAML);
  if (problem) throw new UsageError(`${file}:${lineAt(problem.offset)}: ${problem.message}`);
  return documents.flatMap((document) => {
    try {
      const root = new Field(document.toJS());
      return root.isSet ? crdsIn(root).map(definitionOf) : [];
    } catch (cause) {
      const line = lineAt(document.contents?.range[0] ?? 0);
      throw new UsageError(`${file}:${line}: ${messageOf(cause)}`, { cause });
    }
  });
}

function crdsIn(object: Field): Field[] {
  if (Array.isArray(object.value)) return object.items().flatMap(crdsIn);
  const [kind, apiVersion] = [object.at('kind'), object.at('apiVersion')];
  if (kind.text() === 'List') return object.at('items').items().flatMap(crdsIn);
  if (kind.value !== CRD && !apiVersion.text().startsWith('apiextensions.k8s.io/')) return [];
  apiVersion.oneOf(API_VERSION);
  // The items of such a list do not name their kind.
  return kind.oneOf(CRD, `${CRD}List`) === CRD ? [object] : object.at('items').items();
}

function definitionOf(crd: Field): Definition {
  const spec = crd.at('spec');
  const versions = spec.at('versions');
  if (versions.items().length === 0) versions.refuse('is missing');
  const names = new Set<string>();
  for (const version of versions.items()) {
    version.allowOnly(VERSION_FIELDS);
    const name = version.at('name');
    if (names.has(name.text())) name.refuse('is that of an earlier version');
    names.add(name.text());
  }
  return {
    group: spec.at('group').text(),
    kind: spec.at('names').at('kind').text(),
    plural: spec.at('names').at('plural').text(),
    namespaced: spec.at('scope').oneOf('Namespaced', 'Cluster') === 'Namespaced',
    versions: versions
      .items()
      .filter((version) => version.at('served').flag())
      .map(versionOf),
  };
}

function versionOf(version: Field): ServedVersion {
  const schema = version.at('schema').at('openAPIV3Schema');
  if (!schema.isSet) schema.refuse('is missing');
  const warning = version.at('deprecationWarning').optionalText();
  return {
    name: version.at('name').text(),
    isStored: version.at('storage').flag(),
    description: schema.at('description').optionalText(),
    deprecation: version.at('deprecated').flag() ? warning : undefined,
    members: membersOf(schema, ['apiVersion', 'kind', 'metadata']),
  };
}
