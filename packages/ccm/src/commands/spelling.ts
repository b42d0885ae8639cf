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

/** A stray mark or a look-alike letter would make an object pass for one of another kind. */
export function isKindName(kind: string): boolean {
  return /^[a-z][a-z\d-]*$/i.test(kind);
}
