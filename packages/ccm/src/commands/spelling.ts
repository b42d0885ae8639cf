/** Kubernetes would not see a name in another letter case, so it must not pass unnoticed. */
export function misspelling(
  words: readonly string[],
  known: readonly string[],
): { written: string; meant: string } | undefined {
  for (const written of words) {
    const meant = known.find((name) => name.toLowerCase() === written.toLowerCase());
    if (meant && meant !== written) return { written, meant };
  }
  return undefined;
}
