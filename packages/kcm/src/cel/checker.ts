import { Inference } from './inference.js';
import { type Issue, mismatch } from './issues.js';
import { Depth } from './limits.js';
import { mixedItems, unprintable } from './literals.js';
import { type Macro, macroOf } from './macros.js';
import { OVERLOADS, withoutNamespace } from './overloads.js';
import type { Call, Expression, Item } from './parser.js';
import {
  BOOL,
  DYN,
  FAILED,
  fitsAnywhere,
  formatType,
  heldBy,
  INT,
  listOf,
  mapOf,
  named,
  optionalOf,
  type Type,
  unknownType,
} from './types.js';

const CHOICE = '_?_:_';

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
    const macro = macroOf(call);
    if (macro) return this.#macro(macro, scope);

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

  #macro(macro: Macro, outer: Scope): Type {
    const { at, variables, guard } = macro;
    const types = this.#boundTypes(macro, outer);
    const scope: Scope = (name) =>
      variables.includes(name) ? (types[variables.indexOf(name)] ?? DYN) : outer(name);
    const result = this.#resultOf(macro, types[0] ?? DYN, scope);
    if (guard) this.#apply(at, CHOICE, [this.#check(guard, scope), result, result]);
    return result;
  }

  /** CEL expands a macro into a loop of choices, so its errors speak of those. */
  #resultOf({ at, operation, body }: Macro, first: Type, scope: Scope): Type {
    if (operation === 'all' || operation === 'exists') {
      this.#isBool(body, scope);
      return BOOL;
    }
    const type = this.#check(body, scope);
    switch (operation) {
      case 'existsOne':
        this.#apply(at, CHOICE, [type, INT, INT]);
        return BOOL;
      case 'filter':
        this.#apply(at, CHOICE, [type, listOf(first), listOf(first)]);
        return listOf(first);
      case 'sortBy':
        return listOf(first);
      case 'map':
        return listOf(type);
      case 'transformMap':
        return mapOf(first, type);
      case 'transformMapEntry':
        return type.name === 'map' ? type : mapOf(DYN, DYN);
      case 'optMap':
        return optionalOf(type);
      case 'optFlatMap':
        return this.#apply(at, CHOICE, [BOOL, type, optionalOf(unknownType())]);
    }
  }

  #boundTypes({ at, range, unwraps, variables }: Macro, scope: Scope): readonly Type[] {
    const type = this.#check(range, scope);
    if (unwraps) {
      this.#apply(at, 'hasValue', [type], true);
      return [this.#apply(at, 'value', [type], true)];
    }
    if (fitsAnywhere(type) || type.name === 'map') return type.params;
    if (type.name === 'list') return variables.length === 1 ? type.params : [INT, ...type.params];
    const failed = this.#fail(
      range.at,
      `expression of type '${formatType(type)}' cannot be range of a comprehension (must be list, map, or dynamic)`,
    );
    return [failed, failed];
  }

  #fail(at: number, message: string): Type {
    this.#issues.push({ at, message });
    return FAILED;
  }
}
