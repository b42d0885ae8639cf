import type { Kind } from '../kinds/kind.js';
import type { ObjectName } from '../values/object.js';
import {
  type FieldSelector,
  formatFieldSelector,
  formatSelector,
  type LabelSelector,
} from '../values/selector.js';

export type Query = Readonly<Record<string, string | number | boolean | undefined>>;

/** Which objects of a kind to list or watch. All parts must hold, and none selects everything. */
export interface Selection {
  readonly namespace?: string;
  readonly labelSelector?: LabelSelector;
  readonly fieldSelector?: FieldSelector;
}

export function collectionPath(
  { apiVersion, group, plural, namespaced }: Kind,
  namespace?: string,
): string {
  const version = apiVersion.split('/').map(segment).join('/');
  const scope = namespaced && namespace !== undefined ? `/namespaces/${segment(namespace)}` : '';
  return `/${group ? 'apis' : 'api'}/${version}${scope}/${segment(plural)}`;
}

export function objectPath(
  kind: Kind,
  { namespace, name }: ObjectName,
  subresource?: string,
): string {
  if (kind.namespaced && !namespace)
    throw new TypeError(`${kind.kind} ${JSON.stringify(name)} needs a namespace`);
  return `${collectionPath(kind, namespace)}/${segment(name)}${subresource ? `/${segment(subresource)}` : ''}`;
}

export function selectionQuery({ labelSelector = {}, fieldSelector = {} }: Selection): Query {
  return {
    labelSelector: formatSelector(labelSelector),
    fieldSelector: formatFieldSelector(fieldSelector),
  };
}

export function withQuery(path: string, query: Query = {}): string {
  const pairs = Object.entries(query)
    .filter(([, value]) => value !== undefined && value !== '')
    .map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`);
  return pairs.length > 0 ? `${path}?${pairs.join('&')}` : path;
}

// The server decodes a path before it splits it, so escaping cannot make these safe.
function segment(text: string): string {
  if (/^\.{0,2}$|[/%]/.test(text))
    throw new TypeError(`${JSON.stringify(text)} is not a valid name`);
  return encodeURIComponent(text);
}
