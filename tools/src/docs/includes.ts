const INCLUDE = /^(<!-- include (\S+) -->\s+(`{3,})\w*\r?\n)[^]*?^\3(?=\r?$)/gm;

/** Replaces the code block after each `<!-- include PATH -->` with the text of that file. */
export function withIncludes(page: string, read: (path: string) => string): string {
  const stray = /^\s*<!--\s*include\b.*/im.exec(page.replace(INCLUDE, ''));
  if (stray) throw new Error(`${stray[0].trim()} must start its line, and precede a code block`);
  return page.replace(
    INCLUDE,
    (_block, opening: string, path: string, fence: string) =>
      `${opening}${read(path).trimEnd()}\n${fence}`,
  );
}
