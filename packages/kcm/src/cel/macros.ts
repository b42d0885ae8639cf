// The calls that bind variables, such as `list.all(item, ...)`.
import type { Call, Expression } from './parser.js';
import { BOOL, DYN, INT, listOf, mapOf, optionalOf, type Type } from './types.js';

/** A macro's view of its arguments, with its variables in scope. */
export interface Body {
  /** The type of the first variable. */
  readonly first: Type;
  /** Checks the last argument. */
  readonly last: () => Type;
  /** Checks that the last argument is a `bool`. */
  readonly assertion: () => void;
  /** Checks the argument after the variables as the condition of a choice between two of `kept`. */
  readonly condition: (kept: Type) => void;
  /** Checks that the last argument is an optional. */
  readonly optional: () => Type;
}

export interface Macro {
  readonly variables: 1 | 2;
  /** It binds what an optional holds, and not each item of a list or a map. */
  readonly unwraps?: boolean;
  readonly result: (body: Body) => Type;
}

const quantifier: Macro['result'] = ({ assertion }) => {
  assertion();
  return BOOL;
};
const counter: Macro['result'] = ({ condition }) => {
  condition(INT);
  return BOOL;
};
const filtered =
  (result: Macro['result']): Macro['result'] =>
  (body) => {
    const type = result(body);
    body.condition(type);
    return type;
  };
const toList: Macro['result'] = ({ last }) => listOf(last());
const toMap: Macro['result'] = ({ first, last }) => mapOf(first, last());
const toEntries: Macro['result'] = ({ last }) => {
  const entry = last();
  return entry.name === 'map' ? entry : mapOf(DYN, DYN);
};
const sorted: Macro['result'] = ({ first, last }) => {
  last();
  return listOf(first);
};

/** By name and number of arguments. */
const MACROS = new Map<string, Macro>([
  ['all/2', { variables: 1, result: quantifier }],
  ['all/3', { variables: 2, result: quantifier }],
  ['exists/2', { variables: 1, result: quantifier }],
  ['exists/3', { variables: 2, result: quantifier }],
  ['exists_one/2', { variables: 1, result: counter }],
  ['exists_one/3', { variables: 2, result: counter }],
  ['existsOne/3', { variables: 2, result: counter }],
  ['filter/2', { variables: 1, result: filtered(({ first }) => listOf(first)) }],
  ['map/2', { variables: 1, result: toList }],
  ['map/3', { variables: 1, result: filtered(toList) }],
  ['sortBy/2', { variables: 1, result: sorted }],
  ['transformList/3', { variables: 2, result: toList }],
  ['transformList/4', { variables: 2, result: filtered(toList) }],
  ['transformMap/3', { variables: 2, result: toMap }],
  ['transformMap/4', { variables: 2, result: filtered(toMap) }],
  ['transformMapEntry/3', { variables: 2, result: toEntries }],
  ['transformMapEntry/4', { variables: 2, result: filtered(toEntries) }],
  ['optMap/2', { variables: 1, unwraps: true, result: ({ last }) => optionalOf(last()) }],
  ['optFlatMap/2', { variables: 1, unwraps: true, result: ({ optional }) => optional() }],
]);

export function macroFor({ name, args }: Call): Macro | undefined {
  return MACROS.get(`${name}/${args.length}`);
}

/** The types of the variables over a list or a map, or `undefined` over anything else. */
export function variableTypes({ name, params }: Type, count: number): readonly Type[] | undefined {
  if (name === 'map') return params;
  if (name === 'list') return count === 1 ? params : [INT, ...params];
  return undefined;
}

export function variableNames({ args }: Call, { variables }: Macro): string[] {
  return args.slice(0, variables).map((arg: Expression) => (arg.form === 'name' ? arg.name : ''));
}
