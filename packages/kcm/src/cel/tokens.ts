import { MAX_LENGTH, Unmanageable } from './limits.js';

const PATTERNS = {
  space: /\s+|\/\/[^\n]*/,
  bytes: quoted('[bB]', '[bB][rR]|[rR][bB]'),
  string: quoted('', '[rR]'),
  double: /\d*\.\d+(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+/,
  uint: /(?:0x[\da-fA-F]+|\d+)[uU]/,
  int: /0x[\da-fA-F]+|\d+/,
  name: /[a-zA-Z_]\w*/,
  symbol: /[=!<>]=|&&|\|\||[-+*/%<>!?:.,()[\]{}]/,
};
const TOKEN = new RegExp(
  Object.entries(PATTERNS)
    .map(([kind, { source }]) => `(?<${kind}>${source})`)
    .join('|'),
  'y',
);
const KINDS = Object.keys(PATTERNS) as (keyof typeof PATTERNS)[];

export interface Token {
  readonly kind: Exclude<keyof typeof PATTERNS, 'space'> | 'end';
  readonly text: string;
  readonly at: number;
}

function quoted(prefix: string, rawPrefix: string): RegExp {
  const bodies = (character: string): string =>
    [`"""`, `'''`, `"`, `'`].map((quote) => `${quote}${character}*?${quote}`).join('|');
  return new RegExp(
    `(?:${rawPrefix})(?:${bodies('[^]')})|${prefix}(?:${bodies(String.raw`(?:\\[^]|[^\\])`)})`,
  );
}

export function tokenise(source: string): Token[] {
  if (source.length > MAX_LENGTH && Array.from(source).length > MAX_LENGTH)
    throw new Unmanageable(`the expression is longer than ${MAX_LENGTH} characters`);
  const tokens: Token[] = [];
  for (let at = 0; at < source.length; at = TOKEN.lastIndex) {
    TOKEN.lastIndex = at;
    const match = TOKEN.exec(source);
    const kind = KINDS.find((each) => match?.groups?.[each] !== undefined);
    if (!match || !kind) throw unexpected({ text: source.charAt(at), at });
    if (kind !== 'space') tokens.push({ kind, text: match[0], at });
  }
  return tokens;
}

export function unexpected({ text, at }: Pick<Token, 'text' | 'at'>): Unmanageable {
  const what = text ? JSON.stringify(text) : 'end';
  return new Unmanageable(`unexpected ${what} at character ${at + 1}`);
}
