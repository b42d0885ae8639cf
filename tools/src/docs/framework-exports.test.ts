import { existsSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';

const PAGES = ['writing-a-controller', 'resources', 'client', 'operators', 'webhooks', 'tutorial'];

const fileOf = (path: string) => new URL(`../../../${path}`, import.meta.url);
const read = (path: string) => readFileSync(fileOf(path), 'utf8');

it("names each of the framework's root exports in its manual, unless it is deprecated", () => {
  const exported = read('packages/controller-framework/src/index.ts')
    .replace(/\/\*\* @deprecated.*\s+\w+/g, '')
    .match(/(?<=\{[^}]*)\b\w+/g)!;
  const documented = PAGES.map((page) => `docs/${page}.md`)
    .filter((path) => existsSync(fileOf(path)))
    .flatMap((path) => read(path).match(/`[^`\n]+`/g)!)
    .flatMap((code) => code.split(/\W+/));
  expect(exported).toContain('defineController');
  expect(exported.filter((name) => !documented.includes(name))).toEqual([]);
});
