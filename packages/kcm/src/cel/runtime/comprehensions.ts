// What the macros do, such as `list.all(item, ...)`.
import { Unmanageable } from '../limits.js';
import { compare, Dictionary, fail, isList, optional, typeOf, type Value } from './values.js';

/** The values of a macro's variables, for one item. */
type Row = readonly Value[];
type Body = (row: Row) => Value;

export function asBool(value: Value): boolean {
  return typeof value === 'boolean' ? value : fail(`${typeOf(value)} is neither true nor false`);
}

/** `||` if `decisive` is true, else `&&`. A decisive term outweighs the error of any other. */
export function decide<T>(
  terms: readonly T[],
  run: (term: T) => Value,
  decisive: boolean,
): boolean {
  const errors: unknown[] = [];
  for (const term of terms) {
    try {
      if (asBool(run(term)) === decisive) return decisive;
    } catch (error) {
      if (error instanceof Unmanageable) throw error;
      if (errors.length === 0) errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
  return !decisive;
}

/** `bodies` are the arguments after the variables. Of two, the first is a filter. */
export function comprehend(
  name: string,
  range: Value,
  variables: number,
  bodies: readonly Body[],
): Value {
  const [first, last = first] = bodies as [Body, Body?];
  const rows = rowsOf(range, variables);
  if (name === 'all' || name === 'exists') return decide(rows, first, name === 'exists');
  const passing = (): Row[] => rows.filter((row) => asBool(first(row)));
  const kept = bodies.length > 1 ? passing() : rows;
  const subject = ([value = null]: Row): Value => value;
  switch (name) {
    case 'exists_one':
    case 'existsOne':
      return passing().length === 1;
    case 'filter':
      return passing().map(subject);
    case 'map':
    case 'transformList':
      return kept.map(last);
    case 'transformMap':
      return new Dictionary(kept.map((row) => [subject(row), last(row)]));
    case 'transformMapEntry':
      return merged(kept.map(last));
    case 'sortBy':
      return rows
        .map((row) => ({ row, key: last(row) }))
        .sort((a, b) =>
          typeOf(a.key) === typeOf(b.key) ? compare(a.key, b.key) : fail('the keys differ in type'),
        )
        .map(({ row }) => subject(row));
    case 'optMap':
      return optional(rows.map(last)[0]);
    case 'optFlatMap':
      return rows.map(last)[0] ?? optional(undefined);
    default:
      return fail(`${name} is not supported`);
  }
}

function rowsOf(range: Value, variables: number): Row[] {
  if (range instanceof Dictionary) return range.entries;
  if (!isList(range)) return fail(`${typeOf(range)} has no items`);
  return range.map((item, at) => (variables === 1 ? [item] : [BigInt(at), item]));
}

function merged(maps: readonly Value[]): Dictionary {
  const entries = maps.flatMap((map) =>
    map instanceof Dictionary ? map.entries : fail(`${typeOf(map)} is not a map`),
  );
  const result = new Dictionary(entries);
  return result.value.size === entries.length ? result : fail('a key is repeated');
}
