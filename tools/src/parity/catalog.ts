import { readdirSync } from 'node:fs';
import type { Suite } from './suite.js';

const FOLDER = new URL('suites/', import.meta.url);

/** Each file directly in suites/ exports one `suite`, and gives it its name. */
export async function loadSuites(): Promise<Map<string, Suite>> {
  const suites = new Map<string, Suite>();
  for (const file of readdirSync(FOLDER).sort()) {
    const name = /^([\w-]+)\.[jt]s$/.exec(file)?.[1];
    if (name)
      suites.set(name, ((await import(new URL(file, FOLDER).href)) as { suite: Suite }).suite);
  }
  return suites;
}
