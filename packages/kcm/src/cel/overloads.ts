import { getOrCreate, groupBy } from '@outtree/controller-framework';
import { DECLARATIONS, TYPE_NAMES } from './library.js';
import { type Call, type Expression, parse } from './parser.js';
import { named, type Type, unknownType } from './types.js';

const NAMESPACES = new Set(['format', 'ip', 'lists', 'optional', 'sets', 'strings']);

interface Overload {
  readonly name: string;
  readonly isMethod: boolean;
  /** Its types, with new unknowns for each call. A method's first operand is its target. */
  instantiate(): { operands: Type[]; result: Type };
}

/** Reads `sets.contains(a, b)` as one function's name, and not as a method of `sets`. */
export function withoutNamespace(call: Call): Call {
  if (call.target?.form !== 'name') return call;
  const name = `${call.target.name}.${call.name}`;
  return OVERLOADS.has(name) ? { ...call, name, target: undefined } : call;
}

export const OVERLOADS: ReadonlyMap<string, readonly Overload[]> = groupBy(
  DECLARATIONS.split('\n').filter(Boolean).flatMap(alternativesOf).map(readOverload),
  ({ name }) => name,
);

function alternativesOf(line: string): string[] {
  const [choice] = /\w+(\|\w+)+/.exec(line) ?? [];
  if (!choice) return [line];
  return choice.split('|').flatMap((one) => alternativesOf(line.replace(choice, one)));
}

function readOverload(line: string): Overload {
  const [call, result] = line.split('->').map(parse) as [Call, Expression];
  const namespace =
    call.target?.form === 'name' && NAMESPACES.has(call.target.name) ? call.target.name : undefined;
  const target = namespace ? undefined : call.target;
  return {
    name: namespace ? `${namespace}.${call.name}` : call.name,
    isMethod: Boolean(target),
    instantiate() {
      const unknowns = new Map<string, Type>();
      const read = (expression: Expression): Type => {
        const { name, args = [] } = expression as { name: string; args?: Expression[] };
        if (name.length === 1) return getOrCreate(unknowns, name, unknownType);
        return named(TYPE_NAMES.get(name) ?? name, ...args.map(read));
      };
      return {
        operands: (target ? [target, ...call.args] : call.args).map(read),
        result: read(result),
      };
    },
  };
}
