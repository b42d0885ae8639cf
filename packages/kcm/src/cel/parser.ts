// CEL's grammar. The parsers on npm reject parts that Kubernetes admits, such as `[?x]`.
import { Depth } from './limits.js';
import { type Token, tokenise, unexpected } from './tokens.js';

/** `at` is where an error is shown: at the operator, the dot or the opening bracket. */
export type Expression = { readonly at: number } & (
  | { readonly form: 'literal'; readonly type: string; readonly text: string }
  | { readonly form: 'name'; readonly name: string }
  | {
      readonly form: 'select';
      readonly target: Expression;
      readonly field: string;
      readonly optional: boolean;
    }
  | Call
  | {
      readonly form: 'logic';
      readonly operator: '||' | '&&';
      readonly terms: readonly Expression[];
    }
  | { readonly form: 'list'; readonly items: readonly Item[] }
  | { readonly form: 'map'; readonly keys: readonly Item[]; readonly values: readonly Item[] }
  | { readonly form: 'message'; readonly values: readonly Item[] }
);

/** Operators too, under names such as `_+_`. */
export interface Call {
  readonly form: 'call';
  readonly at: number;
  readonly name: string;
  readonly target?: Expression;
  readonly args: readonly Expression[];
}

export interface Item {
  readonly value: Expression;
  /** It is written with `?`, and left out when it has no value. */
  readonly optional: boolean;
}

/** From the loosest binding to the tightest. */
const OPERATORS = [
  ['==', '!=', '<', '<=', '>', '>=', 'in'],
  ['+', '-'],
  ['*', '/', '%'],
];
const KEYWORD_TYPES = new Map([
  ['true', 'bool'],
  ['false', 'bool'],
  ['null', 'null'],
]);

export function parse(source: string): Expression {
  return new Parser(source).whole();
}

class Parser {
  readonly #tokens: readonly Token[];
  readonly #end: Token;
  readonly #depth = new Depth();
  #index = 0;

  constructor(source: string) {
    this.#tokens = tokenise(source);
    this.#end = { kind: 'end', text: '', at: source.length };
  }

  whole(): Expression {
    const expression = this.#expression();
    this.#expect('');
    return expression;
  }

  #expression(): Expression {
    return this.#depth.within(() => {
      const condition = this.#logic('||');
      const mark = this.#accept('?');
      if (!mark) return condition;
      const whenTrue = this.#logic('||');
      this.#expect(':');
      return call('_?_:_', mark, condition, whenTrue, this.#expression());
    });
  }

  #logic(operator: '||' | '&&'): Expression {
    const term = (): Expression => (operator === '||' ? this.#logic('&&') : this.#binary(0));
    const first = term();
    const terms = [first];
    const { at } = this.#next;
    while (this.#accept(operator)) terms.push(term());
    return terms.length === 1 ? first : { form: 'logic', at, operator, terms };
  }

  #binary(level: number): Expression {
    const operators = OPERATORS[level];
    if (!operators) return this.#unary();
    let left = this.#binary(level + 1);
    for (let sign; (sign = this.#accept(...operators));) {
      const name = sign.text === 'in' ? '@in' : `_${sign.text}_`;
      left = call(name, sign, left, this.#binary(level + 1));
    }
    return left;
  }

  #unary(): Expression {
    const sign = this.#accept('!', '-');
    if (!sign) return this.#member();
    // CEL drops pairs of signs before it checks types.
    let applies = true;
    while (this.#accept(sign.text)) applies = !applies;
    const operand = this.#depth.within(() => this.#unary());
    return applies ? call(`${sign.text}_`, sign, operand) : operand;
  }

  #member(): Expression {
    let target = this.#primary();
    for (let mark; (mark = this.#accept('.', '[', '{'));) {
      if (mark.text === '{') {
        target = { form: 'message', at: mark.at, values: this.#entries().values };
        continue;
      }
      const optional = Boolean(this.#accept('?'));
      if (mark.text === '[') {
        target = call(optional ? '_[?_]' : '_[_]', mark, target, this.#expression());
        this.#expect(']');
        continue;
      }
      const field = this.#name().text;
      target = this.#call(field, target) ?? {
        form: 'select',
        at: mark.at,
        target,
        field,
        optional,
      };
    }
    return target;
  }

  #primary(): Expression {
    const { kind, text, at } = this.#next;
    if (this.#accept('(')) {
      const inner = this.#expression();
      this.#expect(')');
      return inner;
    }
    if (this.#accept('['))
      return { form: 'list', at, items: this.#separated(']', () => this.#item()) };
    if (this.#accept('{')) return { form: 'map', at, ...this.#entries() };
    const type = ['name', 'symbol', 'end'].includes(kind) ? KEYWORD_TYPES.get(text) : kind;
    if (type) {
      this.#index++;
      return { form: 'literal', at, type, text };
    }
    this.#accept('.');
    const name = this.#name();
    return this.#call(name.text) ?? { form: 'name', at: name.at, name: name.text };
  }

  #call(name: string, target?: Expression): Call | undefined {
    const open = this.#accept('(');
    if (!open) return undefined;
    const args = this.#separated(')', () => this.#expression());
    return { form: 'call', at: open.at, name, target, args };
  }

  #entries(): { keys: Item[]; values: Item[] } {
    const entries = this.#separated('}', () => {
      const { value: key, optional } = this.#item();
      this.#expect(':');
      return { key, value: this.#expression(), optional };
    });
    return { keys: entries.map(({ key }) => ({ value: key, optional: false })), values: entries };
  }

  #item(): Item {
    return { optional: Boolean(this.#accept('?')), value: this.#expression() };
  }

  #separated<T>(close: string, read: () => T): T[] {
    const items: T[] = [];
    while (this.#next.text !== close) {
      if (this.#next.text !== ',') items.push(read());
      if (!this.#accept(',')) break;
    }
    this.#expect(close);
    return items;
  }

  #name(): Token {
    const token = this.#next;
    if (token.kind !== 'name') throw unexpected(token);
    this.#index++;
    return token;
  }

  get #next(): Token {
    return this.#tokens[this.#index] ?? this.#end;
  }

  #accept(...texts: string[]): Token | undefined {
    const token = this.#next;
    if (!texts.includes(token.text)) return undefined;
    this.#index++;
    return token;
  }

  #expect(text: string): void {
    if (!this.#accept(text)) throw unexpected(this.#next);
  }
}

function call(name: string, { at }: Token, ...args: Expression[]): Call {
  return { form: 'call', at, name, args };
}
