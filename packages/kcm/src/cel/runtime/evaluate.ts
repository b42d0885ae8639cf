import { Depth, MAX_STEPS, Unmanageable } from '../limits.js';
import { macroOf } from '../macros.js';
import { withoutNamespace } from '../overloads.js';
import type { Call, Expression, Item } from '../parser.js';
import { asBool, comprehend, decide } from './comprehensions.js';
import { callFunction } from './functions.js';
import { literalValue } from './literal.js';
import { TYPE_VALUES } from './standard.js';
import {
  Dictionary,
  fail,
  isList,
  isOptional,
  numberIn,
  optional,
  typeOf,
  type Value,
} from './values.js';

type Scope = (name: string) => Value | undefined;

/** The value of an expression that the API server has admitted. It throws where CEL gives an error. */
export function evaluate(expression: Expression, variables: ReadonlyMap<string, Value>): Value {
  return new Evaluation().run(expression, (name) =>
    (variables.has(name) ? variables : TYPE_VALUES).get(name),
  );
}

class Evaluation {
  readonly #depth = new Depth();
  #steps = 0;

  run(expression: Expression, scope: Scope): Value {
    if (++this.#steps > MAX_STEPS) throw new Unmanageable(`it takes more than ${MAX_STEPS} steps`);
    return this.#depth.within(() => this.#value(expression, scope));
  }

  #value(expression: Expression, scope: Scope): Value {
    const run = (part: Expression): Value => this.run(part, scope);
    const present = (item: Item): readonly Value[] =>
      item.optional ? contentOf(run(item.value)) : [run(item.value)];
    switch (expression.form) {
      case 'literal':
        return literalValue(expression.type, expression.text);
      case 'name':
        return required(scope(expression.name), `${expression.name} is not declared`);
      case 'select':
        return select(run(expression.target), expression.field, expression.optional);
      case 'logic':
        return decide(expression.terms, run, expression.operator === '||');
      case 'list':
        return expression.items.flatMap(present);
      case 'map': {
        const keys = expression.keys.flatMap(present);
        return new Dictionary(
          expression.values.flatMap((item, at) =>
            present(item).map((value) => [keys[at] ?? null, value] as const),
          ),
        );
      }
      case 'message':
        return fail('protobuf messages are not supported');
      case 'call':
        return this.#macro(expression, scope) ?? this.#call(withoutNamespace(expression), scope);
    }
  }

  #macro(call: Call, scope: Scope): Value | undefined {
    const macro = macroOf(call);
    if (!macro) return undefined;
    const { variables, unwraps } = macro;
    const range = this.run(macro.range, scope);
    return comprehend(macro, unwraps ? contentOf(range) : range, (part, row) =>
      this.run(part, (name) =>
        variables.includes(name) ? row[variables.indexOf(name)] : scope(name),
      ),
    );
  }

  /** These forms decide which of their operands are evaluated. */
  #call({ name, target, args }: Call, scope: Scope): Value {
    const operands = target ? [target, ...args] : args;
    const operand = (at: number, within = scope): Value =>
      this.run(operands[at] ?? fail(`${name} lacks an operand`), within);
    const [first, second] = operands;
    if (name === 'has' && first?.form === 'select')
      return contentOf(select(this.run(first.target, scope), first.field, true)).length > 0;
    if (
      name === 'bind' &&
      first?.form === 'name' &&
      first.name === 'cel' &&
      second?.form === 'name'
    ) {
      // An error in the bound value counts only where that is used.
      let bound: Value | undefined;
      return operand(3, (each) => (each === second.name ? (bound ??= operand(2)) : scope(each)));
    }
    switch (name) {
      case '_?_:_':
        return operand(asBool(operand(0)) ? 1 : 2);
      case '_[_]':
      case '_[?_]':
        return select(operand(0), operand(1), name === '_[?_]');
      case 'or':
      case 'orValue': {
        const [held] = contentOf(operand(0));
        if (held === undefined) return operand(1);
        return name === 'or' ? optional(held) : held;
      }
      default:
        return callFunction(
          name,
          operands.map((each) => this.run(each, scope)),
        );
    }
  }
}

function required(value: Value | undefined, problem: string): Value {
  if (value === undefined) throw new Error(problem);
  return value;
}

function contentOf(value: Value): readonly Value[] {
  return isOptional(value) ? value.value : fail(`${typeOf(value)} is not an optional`);
}

/** A field or an item. After one optional step, all that follow are optional too. */
function select(owner: Value, key: Value, mayLack: boolean): Value {
  if (isOptional(owner)) {
    const [held] = owner.value;
    return held === undefined ? owner : select(held, key, true);
  }
  let found: Value | undefined;
  if (owner instanceof Dictionary) found = owner.get(key, owner.fallback);
  else if (isList(owner)) found = owner[Number(numberIn(key) ?? fail('an index must be a number'))];
  if (mayLack) return optional(found);
  return required(found, `no such key: ${String(typeof key === 'string' ? key : numberIn(key))}`);
}
