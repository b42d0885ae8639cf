import { type Document, isMap, isScalar, type Tags, type YAMLMap } from 'yaml';
import { UsageError } from './errors.js';
import { readTextFile } from './text-file.js';
import { parseYaml } from './yaml-file-parser.js';

export { parseYaml, yamlProblem } from './yaml-file-parser.js';

/** As kubectl reads YAML: version 1.1, but with dates and `12:30` as text. */
export const KUBECTL_YAML = {
  schema: 'yaml-1.1',
  customTags: (tags: Tags): Tags =>
    tags.filter(
      (tag) => typeof tag === 'string' || !(tag.tag.endsWith('timestamp') || tag.format === 'TIME'),
    ),
} as const;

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
  const { second, ...file } = readFirstMapping(flagName, path, schema);
  if (second) throw file.errorAt(second.range[0], 'a second document; merge it into the first');
  return file;
}

/** The same for a file that may have more documents. */
export function readFirstMapping(
  flagName: string,
  path: string,
  schema: 'core' | 'failsafe',
): YamlFile & { readonly second?: Document.Parsed } {
  const text = readTextFile(flagName, path);
  const { documents, problem, lineAt } = parseYaml(text, { schema, merge: schema === 'core' });
  const errorAt = (offset: number, message: string): UsageError =>
    new UsageError(`--${flagName}: ${path}:${lineAt(offset)}: ${message}`);
  if (problem) throw errorAt(problem.offset, problem.message);

  const [document, second] = documents.filter(
    ({ contents }) => !(isScalar(contents) && !contents.source),
  );
  if (document && !isMap(document.contents)) {
    throw errorAt(document.contents?.range[0] ?? 0, 'expected "key: value" lines');
  }
  return { document: document as Document<YAMLMap> | undefined, second, errorAt };
}
