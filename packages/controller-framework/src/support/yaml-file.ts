import { type Document, isMap, isScalar, LineCounter, parseAllDocuments, type YAMLMap } from 'yaml';
import { UsageError } from './errors.js';
import { readTextFile } from './text-file.js';

interface YamlFile {
  /** Absent when the file holds nothing but comments and empty documents. */
  readonly document?: Document<YAMLMap>;
  /** An error that names the flag, the file and the line at this offset. */
  readonly errorAt: (offset: number, problem: string) => UsageError;
}

/** Reads a file with one YAML mapping. Its errors never quote the file, which may hold secrets. */
export function readYamlMapping(
  flagName: string,
  path: string,
  schema: 'core' | 'failsafe',
): YamlFile {
  const lineCounter = new LineCounter();
  const errorAt = (offset: number, problem: string): UsageError =>
    new UsageError(`--${flagName}: ${path}:${lineCounter.linePos(offset).line}: ${problem}`);

  const text = readTextFile(flagName, path).replace(/\r\n?/g, '\n');
  const documents = parseAllDocuments(text, { schema, lineCounter, prettyErrors: false });
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) {
    const line = text.split('\n')[lineCounter.linePos(error.pos[0]).line - 1] ?? '';
    throw errorAt(error.pos[0], `not valid YAML (${yamlProblem(error.code, line)})`);
  }

  const [document, second] = documents.filter(
    ({ contents }) => !(isScalar(contents) && !contents.source),
  );
  if (second) throw errorAt(second.range[0], 'a second document; merge it into the first');
  if (document && !isMap(document.contents)) {
    throw errorAt(document.contents?.range[0] ?? 0, 'expected "key: value" lines');
  }
  return { document: document as Document<YAMLMap> | undefined, errorAt };
}

/** Names a parser's error without quoting the line, or else what came along when it was pasted. */
export function yamlProblem(code: string, line: string): string {
  if (line.includes('\u00a0')) return 'a no-break space';
  return line.startsWith('```') ? 'a Markdown fence' : code.toLowerCase().replaceAll('_', ' ');
}
