// The calls that bind variables, such as `list.all(item, ...)`.
import type { Call, Expression } from './parser.js';

type Operation =
  | 'all'
  | 'exists'
  | 'existsOne'
  | 'filter'
  | 'map'
  | 'sortBy'
  | 'transformMap'
  | 'transformMapEntry'
  | 'optMap'
  | 'optFlatMap';

/** By name and number of arguments: what it does, and how many variables it binds. */
const FORMS = new Map<string, [Operation, 1 | 2]>([
  ['all/2', ['all', 1]],
  ['all/3', ['all', 2]],
  ['exists/2', ['exists', 1]],
  ['exists/3', ['exists', 2]],
  ['exists_one/2', ['existsOne', 1]],
  ['exists_one/3', ['existsOne', 2]],
  ['existsOne/3', ['existsOne', 2]],
  ['filter/2', ['filter', 1]],
  ['map/2', ['map', 1]],
  ['map/3', ['map', 1]],
  ['sortBy/2', ['sortBy', 1]],
  ['transformList/3', ['map', 2]],
  ['transformList/4', ['map', 2]],
  ['transformMap/3', ['transformMap', 2]],
  ['transformMap/4', ['transformMap', 2]],
  ['transformMapEntry/3', ['transformMapEntry', 2]],
  ['transformMapEntry/4', ['transformMapEntry', 2]],
  ['optMap/2', ['optMap', 1]],
  ['optFlatMap/2', ['optFlatMap', 1]],
]);

export interface Macro {
  readonly at: number;
  readonly operation: Operation;
  readonly range: Expression;
  /** It binds what an optional holds, and not each item of a list or a map. */
  readonly unwraps: boolean;
  readonly variables: readonly string[];
  /** The argument between the variables and the body, which says whether an item counts. */
  readonly guard?: Expression;
  readonly body: Expression;
}

/** The parts of a call, if it is a macro. */
export function macroOf({ at, name, target: range, args }: Call): Macro | undefined {
  const form = FORMS.get(`${name}/${args.length}`);
  const body = args.at(-1);
  if (!form || !range || !body) return undefined;
  const [operation, count] = form;
  const variables = args.slice(0, count).map((arg) => (arg.form === 'name' ? arg.name : ''));
  const [guard] = args.slice(count, -1);
  return { at, operation, range, unwraps: name.startsWith('opt'), variables, guard, body };
}
