import { relative, resolve, sep } from 'node:path';
import { globSync } from 'tinyglobby';
import { ROOT } from '../packaging/workspace.js';
import type { Modules } from './decisions.js';

const LIST = 'tools/src/mutation/decisions.ts';

/** A mistake that one line explains. */
export class Refusal extends Error {}

/** Absolute paths. A pattern that finds nothing is refused, so that a moved file cannot drop out. */
export function filesOf(modules: Modules): string[] {
  return Object.entries(modules).flatMap(([folder, names]) =>
    names.flatMap((name) => {
      const pattern = `packages/${folder}/${name}.ts`;
      const files = globSync(pattern, { cwd: ROOT, absolute: true, ignore: '**/*.test.ts' });
      if (files.length === 0) throw new Refusal(`${LIST} names ${pattern}, which matches no file`);
      return files;
    }),
  );
}

/** The decision modules at or under these paths, or all of them if no path is given. */
export function choose(
  modules: readonly string[],
  paths: readonly string[],
  workingDirectory: string,
): string[] {
  const chosen = paths.flatMap((path) => {
    const wanted = resolve(workingDirectory, path);
    const found = modules.filter((file) => file === wanted || file.startsWith(wanted + sep));
    if (found.length === 0)
      throw new Refusal(`${path} is not a decision module or a folder of them; ${LIST} lists them`);
    return found;
  });
  return [...new Set(paths.length > 0 ? chosen : modules)].sort();
}

export function shown(file: string): string {
  return relative(ROOT, file);
}
