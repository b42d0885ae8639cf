import { isEqual, isRecord, lookup, stringifyJson } from '@outtree/controller-framework';

const SHOWN_CHARACTERS = 400;

/** What to call the two sides. */
export type Labels = readonly [string, string];

/** One line for each path at which two states differ. */
export function differences(a: unknown, b: unknown, labels: Labels, path = ''): string[] {
  if (isEqual(a, b)) return [];
  if (isRecord(a) && isRecord(b)) {
    const keys = new Set([...Object.keys(a), ...Object.keys(b)]);
    return [...keys].flatMap((key) =>
      differences(lookup(a, key), lookup(b, key), labels, path ? `${path}.${key}` : key),
    );
  }
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
    return a.flatMap((item, position) =>
      differences(item, b[position], labels, `${path}[${position}]`),
    );
  }
  return [`${path}: ${labels[0]} ${show(a)}; ${labels[1]} ${show(b)}`];
}

function show(value: unknown): string {
  const text =
    value === undefined
      ? 'nothing'
      : `${Array.isArray(value) ? `has ${value.length}: ` : ''}${stringifyJson(value)}`;
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}...` : text;
}
