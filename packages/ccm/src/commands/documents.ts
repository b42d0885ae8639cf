import { addAbortSignal, type Readable } from 'node:stream';
import { messageOf, UsageError } from '@outtree/controller-framework';
import { KUBECTL_YAML, parseYaml, readTextFile } from '@outtree/controller-framework/component';
import type { Document } from 'yaml';

const MAX_BYTES = 4 * 1024 * 1024;

export const DIALECT = { ...KUBECTL_YAML, resolveKnownTags: false } as const;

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

/** `-` is standard input, which is read as a stream because a socket cannot be opened by name. */
export async function readManifestFile(path: string, signal: AbortSignal): Promise<ManifestFile> {
  const isInput = path === '-' || path === '/dev/stdin';
  const name = isInput ? 'stdin' : path;
  try {
    const text = isInput
      ? await readStream(addAbortSignal(signal, process.stdin))
      : readTextFile('', path);
    return { name, text };
  } catch (error) {
    const cause = error instanceof UsageError ? error.cause : error;
    throw new UsageError(`cannot read ${name}: ${messageOf(cause)}`, { cause: error });
  }
}

async function readStream(stream: Readable): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > MAX_BYTES) throw new Error('it is larger than 4 MiB');
    chunks.push(chunk);
  }
  return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks));
}

/** Visits each document of a YAML or JSON file. Any error is thrown with the document's place. */
export function mapDocuments<T>(
  file: ManifestFile,
  visit: (located: Located, index: number, count: number) => T,
): { results: T[]; trailer: string } {
  const { text, documents, problem, lineAt } = parseYaml(file.text, DIALECT);
  const placeAt = (offset: number, index: number): string =>
    `${file.name}:${lineAt(offset)}: document ${index + 1}`;
  if (problem) {
    const message = problem.message.replace('valid YAML', 'valid YAML or JSON');
    throw new UsageError(`${placeAt(problem.offset, documents.length)}: ${message}`);
  }
  let position = 0;
  const results = documents.map((document, index) => {
    const source = text.slice(position, (position = document.range[2]));
    const place = placeAt(document.contents?.range[0] ?? 0, index);
    try {
      return visit({ document, place, source }, index, documents.length);
    } catch (cause) {
      throw new UsageError(`${place}: ${messageOf(cause)}`, { cause });
    }
  });
  return { results, trailer: text.slice(position) };
}
