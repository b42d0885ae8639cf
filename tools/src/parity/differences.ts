import { isEqual, isRecord, lookup, stringifyJson } from '@outtree/controller-framework';

const SHOWN_CHARACTERS = 400;

/** One line for each path at which two states differ. */
export function differences(upstream: unknown, ours: unknown, path = ''): string[] {
  if (isEqual(upstream, ours)) return [];
  if (isRecord(upstream) && isRecord(ours)) {
    const keys = new Set([...Object.keys(upstream), ...Object.keys(ours)]);
    return [...keys].flatMap((key) =>
      differences(lookup(upstream, key), lookup(ours, key), path ? `${path}.${key}` : key),
    );
  }
  if (Array.isArray(upstream) && Array.isArray(ours)) {
    if (upstream.length !== ours.length)
      return [
        `${path}: upstream has ${upstream.length}, ${show(upstream)}; ours has ${ours.length}, ${show(ours)}`,
      ];
    return upstream.flatMap((item, position) =>
      differences(item, ours[position], `${path}[${position}]`),
    );
  }
  return [`${path}: upstream ${show(upstream)}, ours ${show(ours)}`];
}

function show(value: unknown): string {
  const text = value === undefined ? 'nothing' : stringifyJson(value);
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}...` : text;
}
