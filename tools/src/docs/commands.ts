import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../packaging/workspace.js';

/** The `sh` blocks between a heading of the manual and the next one. */
export function blocksUnder(page: string, heading: string): string[] {
  const section = readFileSync(join(ROOT, page), 'utf8')
    .split(/^##+ /m)
    .find((text) => text.startsWith(`${heading}\n`));
  if (section === undefined) throw new Error(`${page} has no heading ${JSON.stringify(heading)}`);
  return shellBlocksOf(section);
}

export function shellBlocksOf(markdown: string): string[] {
  return [...markdown.matchAll(/^```sh\n([^]*?)^```/gm)].map(([, block = '']) => block);
}
