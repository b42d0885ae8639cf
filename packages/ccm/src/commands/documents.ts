import { messageOf, readTextFile, UsageError, yamlProblem } from '@outtree/controller-framework';
import { type Document, LineCounter, parseAllDocuments, type Tags } from 'yaml';

/** As kubectl reads YAML: version 1.1, but with dates and `12:30` as text. */
export const DIALECT = {
  schema: 'yaml-1.1',
  resolveKnownTags: false,
  customTags: (tags: Tags): Tags =>
    tags.filter(
      (tag) => typeof tag === 'string' || !(tag.tag.endsWith('timestamp') || tag.format === 'TIME'),
    ),
} as const;

export interface ManifestFile {
  /** For messages. */
  readonly name: string;
  readonly text: string;
}

interface Located {
  readonly document: Document.Parsed;
  /** Its file, line and number. */
  readonly place: string;
  /** Its own text. */
  readonly source: string;
}

/** `-` is standard input. */
export function readManifestFile(path: string): ManifestFile {
  const [name, source] = path === '-' ? ['stdin', '/dev/stdin'] : [path, path];
  try {
    return { name, text: readTextFile('', source) };
  } catch (error) {
    const { cause } = error as Error;
    throw new UsageError(`cannot read ${name}: ${messageOf(cause)}`, { cause: error });
  }
}

/** Visits each document of a YAML or JSON file. Any error is thrown with the document's place. */
export function mapDocuments<T>(
  file: ManifestFile,
  visit: (located: Located, index: number, count: number) => T,
): { results: T[]; trailer: string } {
  const text = file.text.replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  const documents = parseAllDocuments(text, { ...DIALECT, lineCounter, prettyErrors: false });
  let position = 0;
  const results = documents.map((document, index) => {
    const source = text.slice(position, (position = document.range[2]));
    const placeAt = (offset: number): string =>
      `${file.name}:${lineCounter.linePos(offset).line}: document ${index + 1}`;
    const [error] = document.errors;
    if (error) {
      const line = text.split('\n')[lineCounter.linePos(error.pos[0]).line - 1] ?? '';
      const problem = yamlProblem(error.code, line);
      throw new UsageError(`${placeAt(error.pos[0])}: not valid YAML or JSON (${problem})`);
    }
    const place = placeAt(document.contents?.range[0] ?? 0);
    try {
      return visit({ document, place, source }, index, documents.length);
    } catch (cause) {
      throw new UsageError(`${place}: ${messageOf(cause)}`, { cause });
    }
  });
  return { results, trailer: text.slice(position) };
}
