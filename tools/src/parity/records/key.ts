import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findProgram } from '@outtree/controller-framework/testing';
import { findUpstreamKcm } from '../../programs.js';
import type { Suite } from '../suite.js';

/** The same whether this runs from its source or as built. */
const ROOT = fileURLToPath(new URL('../../../../', import.meta.url));
const TESTING = 'packages/controller-framework/src/testing';
const RELATIVE_IMPORT = /\b(?:from|import) '(\.[^']*)\.js'/g;

/** Changes with all that shapes what upstream does in the suite, and not with the product. */
export async function recordKey(name: string, { dependsOn }: Suite): Promise<string> {
  const servers = ['etcd', 'kube-apiserver', 'kubectl'].map((program) => findProgram(program));
  // The path of a pinned program has a digest of the versions. One on PATH can be replaced.
  const programs = (await Promise.all([findUpstreamKcm(), ...servers])).map((path) => [
    path,
    statSync(path).size,
  ]);
  return createHash('sha256')
    .update(JSON.stringify([[...sourcesOf(name)], programs, dependsOn]))
    .digest('hex')
    .slice(0, 16);
}

/** The text of the suite, the runner and the test cluster, and of all they import but the product. */
export function sourcesOf(suiteName: string): Map<string, string> {
  const sources = new Map<string, string>();
  const add = (path: string): void => {
    if (sources.has(path) || !['tools/', TESTING].some((folder) => path.startsWith(folder))) return;
    const text = readFileSync(join(ROOT, path), 'utf8');
    sources.set(path, text);
    for (const [, imported] of text.matchAll(RELATIVE_IMPORT))
      add(join(dirname(path), `${imported}.ts`));
  };
  add(`tools/src/parity/suites/${suiteName}.ts`);
  add('tools/src/parity/comparison.ts');
  add(`${TESTING}/index.ts`);
  return sources;
}
