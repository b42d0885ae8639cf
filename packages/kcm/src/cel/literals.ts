// What Kubernetes asks of literals, once the types of a whole expression are right.
import { type Issue, mismatch } from './issues.js';
import type { Call, Expression, Item } from './parser.js';
import { fitsAnywhere, formatType, heldBy, type Type } from './types.js';

type TypeOf = (expression: Expression) => Type;

const INTEGERS = ['int', 'uint'];
const CLAUSE_TYPES: Readonly<Record<string, readonly string[]>> = {
  s: 'bool bytes double duration int list map null string timestamp type uint'.split(' '),
  d: INTEGERS,
  o: INTEGERS,
  b: [...INTEGERS, 'bool'],
  x: [...INTEGERS, 'string', 'bytes'],
  f: ['double', 'string'],
  e: ['double', 'string'],
};

/** The items of a list, and the keys and the values of a map, must each have one type. */
export function mixedItems(items: readonly Item[], typeOf: TypeOf): Issue[] {
  const typed = items.map(({ value, optional }) => {
    const type = typeOf(value);
    return { at: value.at, type: formatType(optional ? (heldBy(type) ?? type) : type) };
  });
  const expected = typed[0]?.type ?? '';
  return typed
    .filter(({ type }) => type !== expected)
    .map(({ at, type }) => mismatch(at, expected, type));
}

/** The first argument of `'...'.format([...])` that its clause cannot print. */
export function unprintable({ target, args: [list] }: Call, typeOf: TypeOf): Issue[] {
  if (target?.form !== 'literal' || list?.form !== 'list') return [];
  const clauses = target.text.match(/%%|%(\.\d+)?[a-z]/gi)?.filter((each) => each !== '%%') ?? [];
  for (const [index, { value }] of list.items.entries()) {
    const clause = clauses[index] ?? '';
    const printable = CLAUSE_TYPES[clause.slice(-1).toLowerCase()];
    const type = typeOf(value);
    if (printable && !fitsAnywhere(type) && !printable.includes(type.name)) {
      const message = `error during formatting: ${clause} cannot print ${formatType(type)}`;
      return [{ at: value.at, message }];
    }
  }
  return [];
}
