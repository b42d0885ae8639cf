import { Inference } from './inference.js';
import { type Issue, mismatch } from './issues.js';
import { Depth } from './limits.js';
import { mixedItems, unprintable } from './literals.js';
import { type Macro, macroFor, variableNames, variableTypes } from './macros.js';
import { OVERLOADS, withoutNamespace } from './overloads.js';
import type { Call, Expression, Item } from './parser.js';
import {
  BOOL,
  DYN,
  FAILED,
  fitsAnywhere,
  formatType,
  heldBy,
  listOf,
  mapOf,
  named,
  optionalOf,
  type Type,
  unknownType,
} from './types.js';

/**
 * The type of a name, or `undefined` for one that is not declared. The API server has compiled every
 * expression already, so a function that is unknown here is from a later version, and gives `dyn`.
 */
export type Scope = (name: string) => Type | undefined;

interface Checked {
  readonly type: Type;
  readonly issues: readonly Issue[];
}

export function check(expression: Expression, scope: Scope): Checked {
  return new Checker().whole(expression, scope);
}

class Checker {
  readonly #inference = new Inference();
  readonly #depth = new Depth();
  readonly #types = new Map<Expression, Type>();
  readonly #issues: Issue[] = [];
  readonly #literalChecks: (() => Issue[])[] = [];
  /** Inside a call of `format`, lists may mix types. */
  #formatting = 0;

  whole(expression: Expression, scope: Scope): Checked {
    const type = this.#check(expression, scope);
    const issues =
      this.#issues.length > 0 ? this.#issues : this.#literalChecks.flatMap((run) => run());
    return { type, issues };
  }

  #check(expression: Expression, scope: Scope): Type {
    const type = this.#depth.within(() => this.#infer(expression, scope));
    this.#types.set(expression, type);
    return this.#inference.resolve(type);
  }

  readonly #typeOf = (expression: Expression): Type =>
    this.#inference.resolve(this.#types.get(expression) ?? DYN);

  #infer(expression: Expression, scope: Scope): Type {
    const { at } = expression;
    switch (expression.form) {
      case 'literal':
        return named(expression.type);
      case 'name':
        return (
          scope(expression.name) ??
          this.#fail(at, `undeclared reference to '${expression.name}' (in container '')`)
        );
      case 'select': {
        const target = this.#check(expression.target, scope);
        const field = this.#field(at, heldBy(target) ?? target, expression.field);
        return expression.optional || heldBy(target) ? optionalOf(field) : field;
      }
      case 'logic': {
        const right = expression.terms.map((term) => this.#isBool(term, scope));
        return right.every(Boolean) ? BOOL : FAILED;
      }
      case 'list':
        return listOf(this.#itemType(expression.items, scope, 1));
      case 'map':
        return mapOf(
          this.#itemType(expression.keys, scope),
          this.#itemType(expression.values, scope),
        );
      case 'message':
        for (const { value } of expression.values) this.#check(value, scope);
        return DYN;
      case 'call':
        return this.#call(withoutNamespace(expression), scope);
    }
  }

  #field(at: number, owner: Type, name: string): Type {
    if (owner.field) return owner.field(name) ?? this.#fail(at, `undefined field '${name}'`);
    if (owner.name === 'map') return owner.params[1] ?? DYN;
    if (owner.name.startsWith('kubernetes.'))
      return this.#fail(at, `unexpected failed resolution of '${owner.name}'`);
    if (!fitsAnywhere(owner))
      this.#fail(at, `type '${formatType(owner)}' does not support field selection`);
    return DYN;
  }

  #isBool(term: Expression, scope: Scope): boolean {
    const type = this.#check(term, scope);
    const fits = this.#inference.fit([type], [BOOL]);
    if (!fits) this.#issues.push(mismatch(term.at, BOOL.name, formatType(type)));
    return fits;
  }

  #itemType(items: readonly Item[], scope: Scope, maxIssues = Infinity): Type {
    if (this.#formatting === 0)
      this.#literalChecks.push(() => mixedItems(items, this.#typeOf).slice(0, maxIssues));
    const types = items.map(({ value, optional }) => {
      const type = this.#check(value, scope);
      if (!optional || type.name === DYN.name) return type;
      if (!heldBy(type))
        this.#issues.push(mismatch(value.at, formatType(optionalOf(type)), formatType(type)));
      return heldBy(type) ?? type;
    });
    return types.length > 0 ? types.reduce((a, b) => this.#inference.join(a, b)) : unknownType();
  }

  #call(call: Call, scope: Scope): Type {
    const { at, name, target, args } = call;
    if (name === 'has' && !target && args[0]?.form === 'select') {
      this.#check({ ...args[0], at }, scope);
      return BOOL;
    }
    const macro = macroFor(call);
    if (macro && target) return this.#macro(call, macro, target, scope);

    const formats = name === 'format' ? 1 : 0;
    if (formats) this.#literalChecks.push(() => unprintable(call, this.#typeOf));
    this.#formatting += formats;
    const operands = (target ? [target, ...args] : args).map((each) => this.#check(each, scope));
    this.#formatting -= formats;
    return this.#apply(at, name, operands, Boolean(target));
  }

  #apply(at: number, name: string, operands: readonly Type[], isMethod = false): Type {
    const overloads = OVERLOADS.get(name);
    if (!overloads) return DYN;
    const [result, ...others] = overloads
      .filter((overload) => overload.isMethod === isMethod)
      .map((overload) => overload.instantiate())
      .filter((signature) => this.#inference.fit(operands, signature.operands))
      .map((signature) => this.#inference.resolve(signature.result));
    if (result)
      return others.every((each) => formatType(each) === formatType(result)) ? result : DYN;
    const names = operands.map((operand) => formatType(this.#inference.resolve(operand)));
    const shown = `${isMethod ? `${names.shift() ?? ''}.` : ''}(${names.join(', ')})`;
    return this.#fail(at, `found no matching overload for '${name}' applied to '${shown}'`);
  }

  #macro(call: Call, macro: Macro, target: Expression, outer: Scope): Type {
    const names = variableNames(call, macro);
    const types = this.#boundTypes(call, macro, target, outer);
    const scope: Scope = (name) =>
      names.includes(name) ? (types[names.indexOf(name)] ?? DYN) : outer(name);
    const last = call.args.at(-1) ?? target;
    return macro.result({
      first: types[0] ?? DYN,
      last: () => this.#check(last, scope),
      assertion: () => void this.#isBool(last, scope),
      optional: () =>
        this.#apply(call.at, '_?_:_', [BOOL, this.#check(last, scope), optionalOf(unknownType())]),
      condition: (kept) => {
        const condition = this.#check(call.args[macro.variables] ?? last, scope);
        this.#apply(call.at, '_?_:_', [condition, kept, kept]);
      },
    });
  }

  #boundTypes(call: Call, macro: Macro, target: Expression, scope: Scope): readonly Type[] {
    const range = this.#check(target, scope);
    if (macro.unwraps) {
      this.#apply(call.at, 'hasValue', [range], true);
      return [this.#apply(call.at, 'value', [range], true)];
    }
    const types = fitsAnywhere(range) ? [] : variableTypes(range, macro.variables);
    if (types) return types;
    const failed = this.#fail(
      target.at,
      `expression of type '${formatType(range)}' cannot be range of a comprehension (must be list, map, or dynamic)`,
    );
    return [failed, failed];
  }

  #fail(at: number, message: string): Type {
    this.#issues.push({ at, message });
    return FAILED;
  }
}
