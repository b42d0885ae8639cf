import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { describe, expect, it } from 'vitest';
import { manifestIn, packageFolders, ROOT } from './workspace.js';

/** It ships only inside the binary's bundle, so what it alone imports is not installed. */
const BUNDLED_ONLY = join(ROOT, 'packages/ccm/src/main.ts');

function packagesImportedIn(folder: string) {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => /(?<!\.test)\.ts$/.test(file) && join(folder, file) !== BUNDLED_ONLY)
    .flatMap((file) => ts.preProcessFile(readFileSync(join(folder, file), 'utf8')).importedFiles)
    .map(({ fileName }) => fileName)
    .filter((path) => !/^(\.|node:)/.test(path))
    .map((path) => path.split('/', path.startsWith('@') ? 2 : 1).join('/'));
  return [...new Set(names)].sort();
}

const packages = packageFolders().map((folder) => ({ folder, ...manifestIn(folder) }));

describe.each(packages)('$name', ({ folder, dependencies = {} }) => {
  it('depends on exactly what its source imports', () => {
    expect(Object.keys(dependencies).sort()).toEqual(packagesImportedIn(join(folder, 'src')));
  });

  it("carries the project's licence", () => {
    const [own, projects] = [folder, ROOT].map((each) =>
      readFileSync(join(each, 'LICENSE'), 'utf8'),
    );
    expect(own).toBe(projects);
  });
});

it('all packages have one version, and ask for that of each other', () => {
  const versions = packages.flatMap(({ version, dependencies, devDependencies }) => [
    version,
    ...packages.flatMap(({ name }) => dependencies?.[name] ?? devDependencies?.[name] ?? []),
  ]);
  expect([...new Set(versions)]).toHaveLength(1);
});
