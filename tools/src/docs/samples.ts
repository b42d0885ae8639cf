const SAMPLE = /(<!-- include \S+ -->\s+)?^```ts\r?\n([^]*?)^```/gm;

/** The TypeScript blocks that were written in the page itself, and not included from a file. */
export function samplesIn(page: string): string[] {
  return [...page.matchAll(SAMPLE)].flatMap(([, include, code]) => (include ? [] : (code ?? [])));
}
