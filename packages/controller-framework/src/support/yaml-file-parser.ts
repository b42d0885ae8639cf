import {
  Composer,
  CST,
  type Document,
  Lexer,
  LineCounter,
  Parser,
  type SchemaOptions,
  type Tags,
} from 'yaml';
import { MAX_DEPTH, NodeChecker, Refusal, TOO_DEEP } from './yaml-file-nodes.js';

const MAX_DOCUMENTS = 50_000;
const MAX_DIRECTIVES = 1000;
const MAX_TOKENS = 1_000_000;

export interface ParsedYaml {
  /** The text with LF for each line break. Offsets count in it. */
  readonly text: string;
  /** Those before the problem, if there is one. */
  readonly documents: readonly Document.Parsed[];
  /** The first mistake, or the first limit that was passed. It never quotes the text. */
  readonly problem?: { readonly offset: number; readonly message: string };
  readonly lineAt: (offset: number) => number;
}

/** Parses YAML or JSON in time that grows with its size, within limits on its shape. */
export function parseYaml(source: string, schema: SchemaOptions): ParsedYaml {
  const text = source.replace(/\r\n?/g, '\n');
  const lines = new LineCounter();
  const lineAt = (offset: number): number => lines.linePos(offset).line;
  const documents: Document.Parsed[] = [];
  const invalid = (offset: number, code: string): Refusal => {
    const start = lines.lineStarts[lineAt(offset) - 1];
    const [line = ''] = text.slice(start).split('\n', 1);
    return new Refusal(offset, `not valid YAML (${yamlProblem(code, line)})`);
  };
  const checker = new NodeChecker(invalid);
  try {
    for (const document of documentsOf(tokensOf(text, lines), schema, invalid)) {
      checker.check(document);
      documents.push(document);
    }
    return { text, documents, lineAt };
  } catch (problem) {
    if (!(problem instanceof Refusal)) throw problem;
    return { text, documents, lineAt, problem };
  }
}

/** Names a parser's error without quoting the line, or else what came along when it was pasted. */
export function yamlProblem(code: string, line: string): string {
  if (line.includes('\u00a0')) return 'a no-break space';
  return line.startsWith('```') ? 'a Markdown fence' : code.toLowerCase().replaceAll('_', ' ');
}

/** Feeds the parser piece by piece, to stop it as soon as a limit is passed. */
function* tokensOf(text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  const limit = (most: number, what: string): (() => void) => {
    let count = 0;
    return () => {
      if (++count > most)
        throw new Refusal(parser.offset, `more than ${most.toLocaleString('en')} ${what}`);
    };
  };
  const countToken = limit(MAX_TOKENS, 'keys, values, marks and lines; split the file');
  const countDocument = limit(MAX_DOCUMENTS, 'documents; split the file');
  const countDirective = limit(MAX_DIRECTIVES, 'directives');
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    if (lexeme !== CST.SCALAR && !lexeme.startsWith(' ')) countToken();
    for (const token of parser.next(lexeme)) {
      if (token.type === 'document') countDocument();
      if (token.type === 'directive') countDirective();
      yield token;
    }
    // Beside the collections, the stack holds the document and a scalar.
    if (parser.stack.length > MAX_DEPTH + 2) throw new Refusal(parser.offset, TOO_DEEP);
  }
  yield* parser.end();
}

function* documentsOf(
  tokens: Iterable<CST.Token>,
  { customTags, ...schema }: SchemaOptions,
  invalid: (offset: number, code: string) => Refusal,
): Generator<Document.Parsed> {
  // The library checks the keys of a map, and of an `!!omap`, by comparing each with all others.
  const composer = new Composer({
    ...schema,
    uniqueKeys: false,
    logLevel: 'silent',
    resolveKnownTags: false,
    customTags: (tags: Tags): Tags =>
      (typeof customTags === 'function'
        ? customTags(tags)
        : [...tags, ...(customTags ?? [])]
      ).filter((tag) => typeof tag === 'string' || !tag.tag.endsWith(':omap')),
  });
  let first: Refusal | undefined;
  // Left to itself, it goes on after an error, and makes a stack trace for each one and each warning.
  const onError = (at: Place, code: string, _message: string, isWarning?: boolean): void => {
    if (!isWarning) throw (first ??= invalid(offsetOf(at), code));
  };
  Object.assign(composer, { onError });

  try {
    for (const token of tokens) {
      if (token.type === 'error') onError(token, 'UNEXPECTED_TOKEN', token.message);
      yield* composer.next(token);
    }
  } catch (error) {
    // It holds each document back until the next is whole.
    if (error instanceof Refusal) yield* composer.end();
    throw error;
  }
  yield* composer.end();
}

type Place = number | readonly [number, ...number[]] | { readonly offset: number };

function offsetOf(place: Place): number {
  if (typeof place === 'number') return place;
  return 'offset' in place ? place.offset : place[0];
}
