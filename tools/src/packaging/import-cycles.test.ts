import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { expect, it } from 'vitest';

const PACKAGES = fileURLToPath(new URL('../../../packages', import.meta.url));

function importsOf(file: string) {
  return ts
    .preProcessFile(readFileSync(file, 'utf8'))
    .importedFiles.filter(({ fileName }) => /^\..*\.js$/.test(fileName))
    .map(({ fileName }) => join(dirname(file), fileName.replace(/\.js$/, '.ts')));
}

function cyclesAmong(files: string[], next: (file: string) => string[]) {
  const cycles: string[][] = [];
  const seen = new Set<string>();
  const visit = (file: string, path: string[]) => {
    if (path.includes(file)) cycles.push(path.slice(path.indexOf(file)));
    if (seen.has(file)) return;
    seen.add(file);
    for (const imported of next(file)) visit(imported, [...path, file]);
  };
  for (const file of files) visit(file, []);
  return cycles;
}

it('finds a cycle, and takes no diamond for one', () => {
  const graph: Record<string, string[]> = { a: ['b', 'c'], b: ['d'], c: ['d'], d: ['e'], e: ['d'] };
  expect(cyclesAmong(['a'], (file) => graph[file]!)).toEqual([['d', 'e']]);
});

it.each(readdirSync(PACKAGES))('%s has no cycle of imports, not even of types', (name) => {
  const source = join(PACKAGES, name, 'src');
  const files = readdirSync(source, { recursive: true, encoding: 'utf8' })
    .filter((file) => /(?<!\.test)\.ts$/.test(file))
    .map((file) => join(source, file));
  expect(files.flatMap(importsOf)).not.toEqual([]);
  const cycles = cyclesAmong(files, importsOf);
  expect(cycles.map((cycle) => cycle.map((file) => relative(source, file)))).toEqual([]);
});
