// The layout and the phrases are CEL's, because clients such as the conformance tests match on them.

const MAX_SHOWN = 100;
const MAX_QUOTED_LINE = 16_384;

export interface Issue {
  readonly at: number;
  readonly message: string;
}

export function mismatch(at: number, expected: string, found: string): Issue {
  return { at, message: `expected type '${expected}' but found '${found}'` };
}

/** Each issue with its line, and a mark under its place. */
export function formatIssues(source: string, issues: readonly Issue[]): string {
  const shown = issues.slice(0, MAX_SHOWN).sort((a, b) => a.at - b.at);
  const lines = source.split('\n');
  const texts = shown.map(({ at, message }) => {
    const before = source.slice(0, at).split('\n');
    const lead = Array.from(before.at(-1) ?? '');
    const heading = `ERROR: <input>:${before.length}:${lead.length + 1}: ${message}`;
    const line = lines[before.length - 1] ?? '';
    if (line.length > MAX_QUOTED_LINE) return heading;
    const dots = lead.map((character) => (character > '\x7f' ? '．' : '.')).join('');
    return `${heading}\n | ${line.replaceAll('\t', ' ')}\n | ${dots}^`;
  });
  if (issues.length > MAX_SHOWN) texts.push(`and ${issues.length - MAX_SHOWN} more errors`);
  return texts.join('\n');
}
