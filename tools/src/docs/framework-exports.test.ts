import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';

const read = (path: string) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8');

it("names each of the framework's root exports in its manual, unless it is deprecated", () => {
  const exported = read('packages/controller-framework/src/index.ts')
    .replace(/\/\*\* @deprecated.*\s+\w+/g, '')
    .match(/(?<=\{[^}]*)\b\w+/g)!;
  const documented = read('docs/writing-a-controller.md')
    .match(/`[^`\n]+`/g)!
    .flatMap((code) => code.split(/\W+/));
  expect(exported).toContain('defineController');
  expect(exported.filter((name) => !documented.includes(name))).toEqual([]);
});
