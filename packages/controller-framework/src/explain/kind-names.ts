import type { Discovery, ServedKind } from '../client/discovery.js';
import { groupOf } from '../kinds/kind.js';
import type { ObjectReference } from '../kinds/parts.js';
import { UsageError } from '../support/errors.js';
import { didYouMean } from '../support/suggest.js';

/** Reads a kind as kubectl does. Of several that fit, the first in discovery's order wins. */
export function kindTyped(typed: string, { kinds, unavailable }: Discovery): ServedKind {
  const [name = '', ...rest] = typed.toLowerCase().split('.');
  const suffix = rest.join('.');
  const candidates = [
    ...kinds.filter(({ plural, kind }) => plural === name || kind.toLowerCase() === name),
    ...kinds.filter(({ aliases }) => aliases?.includes(name)),
  ];
  const found =
    candidates.find(({ preferred, group }) => preferred && (!suffix || group === suffix)) ??
    candidates.find((kind) =>
      [versionOf(kind), `${versionOf(kind)}.${kind.group}`].includes(suffix),
    ) ??
    candidates.find(({ preferred, group }) => preferred && group.startsWith(suffix));
  if (found) return found;
  const known = kinds.flatMap(({ plural, aliases = [] }) => [plural, ...aliases]);
  const down =
    unavailable.length > 0 ? `; these APIs do not answer: ${unavailable.join(', ')}` : '';
  const hint = candidates.length > 0 ? '' : didYouMean(name, known);
  throw new UsageError(`the API server has no kind ${JSON.stringify(typed)}${hint || down}`);
}

export function kindReferred(
  { apiVersion, kind }: Pick<ObjectReference, 'apiVersion' | 'kind'>,
  { kinds }: Discovery,
): ServedKind | undefined {
  return kinds.find(
    (each) =>
      each.preferred && each.kind === kind && (!apiVersion || each.group === groupOf(apiVersion)),
  );
}

/** The kinds that are stored and can be removed. Events are too many, and expire by themselves. */
export function storedKinds({ kinds }: Discovery): ServedKind[] {
  return kinds.filter(
    ({ preferred, verbs, plural, group }) =>
      preferred &&
      ['list', 'delete'].every((verb) => verbs.includes(verb)) &&
      !(plural === 'events' && ['', 'events.k8s.io'].includes(group)),
  );
}

function versionOf({ apiVersion }: ServedKind): string {
  return apiVersion.slice(apiVersion.indexOf('/') + 1);
}
