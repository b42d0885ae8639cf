import { readFileSync } from 'node:fs';
import { Instrumenter } from '@stryker-mutator/instrumenter';

/** What Stryker gives as the reason for a disable comment that has none. */
const NO_REASON = 'Ignored using a comment';

export interface Mutant {
  readonly id: string;
  readonly file: string;
  readonly line: number;
  readonly mutator: string;
  readonly original: string;
  readonly replacement: string;
  /** Why it is neither run nor counted. */
  readonly exemption?: 'equivalent' | 'wording';
}

export interface Planted {
  /** By file, its source with every mutant behind a switch. */
  readonly sources: ReadonlyMap<string, string>;
  readonly mutants: readonly Mutant[];
}

/** Programs match tokens of one or two words, such as `client auth`. Longer text is for people. */
export function isProse(literal: string): boolean {
  const text = literal.slice(1, -1).replaceAll(/\$\{[^}]*\}/g, '_');
  return text.trim().split(/\s+/).length >= 3 && /(^|\s)[a-z]{2,}(\s|$)/i.test(text);
}

export async function plant(contents: ReadonlyMap<string, string>): Promise<Planted> {
  const nothing = (): boolean => false;
  const silent = new Proxy({}, { get: () => nothing });
  const { files, mutants } = await new Instrumenter(
    silent as ConstructorParameters<typeof Instrumenter>[0],
  ).instrument(
    [...contents].map(([name, content]) => ({ name, content, mutate: true })),
    { plugins: null, excludedMutations: [], ignorers: [] },
  );
  return {
    sources: new Map(files.map(({ name, content }) => [name, content])),
    mutants: mutants.map(({ id, fileName, location, mutatorName, replacement, statusReason }) => {
      const { start, end } = location;
      const lines = (contents.get(fileName) ?? '').split('\n').slice(start.line, end.line + 1);
      const original = lines
        .map((line, index) => (index === lines.length - 1 ? line.slice(0, end.column) : line))
        .join('\n')
        .slice(start.column);
      const isWording = mutatorName === 'StringLiteral' && isProse(original);
      const isExplained = statusReason !== undefined && statusReason !== NO_REASON;
      return {
        id,
        file: fileName,
        line: start.line + 1,
        mutator: mutatorName,
        original,
        replacement,
        exemption: isWording ? 'wording' : isExplained ? 'equivalent' : undefined,
      };
    }),
  };
}

export function read(files: readonly string[]): Map<string, string> {
  return new Map(files.map((file) => [file, readFileSync(file, 'utf8')]));
}
