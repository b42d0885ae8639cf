const LONGEST_WORD = 100;

/** `; did you mean "x"?` for the known word nearest to a mistyped one, or nothing if none is near. */
export function didYouMean(word: string, known: Iterable<string>, prefix = ''): string {
  if (word.length > LONGEST_WORD) return '';
  const [best] = [...known]
    .map((candidate) => ({
      candidate,
      edits: editDistance(word.toLowerCase(), candidate.toLowerCase()),
    }))
    .sort((a, b) => a.edits - b.edits);
  return best && best.edits <= Math.max(word.length / 4, 2)
    ? `; did you mean ${prefix}${best.candidate}?`
    : '';
}

function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (let line = 0; line < from.length; line++) {
    const next = [line + 1];
    for (let column = 0; column < to.length; column++) {
      const replace = (row[column] ?? 0) + Number(from[line] !== to[column]);
      next.push(Math.min(replace, (row[column + 1] ?? 0) + 1, (next[column] ?? 0) + 1));
    }
    row = next;
  }
  return row.at(-1) ?? 0;
}
