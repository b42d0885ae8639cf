// What the macros do, such as `list.all(item, ...)`.
import { Unmanageable } from '../limits.js';
import type { Macro } from '../macros.js';
import type { Expression } from '../parser.js';
import { compare, Dictionary, fail, isList, optional, typeOf, type Value } from './values.js';

/** The values of a macro's variables, for one item. */
type Row = readonly Value[];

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

/** `run` evaluates a part of the macro with its variables bound to a row. */
export function comprehend(
  { operation, variables, guard, body }: Macro,
  range: Value,
  run: (part: Expression, row: Row) => Value,
): Value {
  const all = rowsOf(range, variables.length);
  const passing = (test: Expression): Row[] => all.filter((row) => asBool(run(test, row)));
  const rows = guard ? passing(guard) : all;
  const resultOf = (row: Row): Value => run(body, row);
  const subject = ([value = null]: Row): Value => value;
  switch (operation) {
    case 'all':
    case 'exists':
      return decide(rows, resultOf, operation === 'exists');
    case 'existsOne':
      return passing(body).length === 1;
    case 'filter':
      return passing(body).map(subject);
    case 'map':
      return rows.map(resultOf);
    case 'transformMap':
      return new Dictionary(rows.map((row) => [subject(row), resultOf(row)]));
    case 'transformMapEntry':
      return merged(rows.map(resultOf));
    case 'sortBy':
      return rows
        .map((row) => ({ row, key: resultOf(row) }))
        .sort((a, b) =>
          typeOf(a.key) === typeOf(b.key) ? compare(a.key, b.key) : fail('the keys differ in type'),
        )
        .map(({ row }) => subject(row));
    case 'optMap':
      return optional(rows.map(resultOf)[0]);
    case 'optFlatMap':
      return rows.map(resultOf)[0] ?? optional(undefined);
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
